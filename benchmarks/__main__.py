"""Every speed benchmark of `check`, the catalog and the guard, in about 40 minutes: python -m benchmarks"""

from benchmarks import catalog, check, guard

if __name__ == "__main__":
    check.main(list(check.SIZES))
    catalog.main(["sqlite", *map(str, check.SIZES)])
    catalog.main([])
    guard.main(guard.CATALOG_SIZE)
