"""Every speed benchmark of `check`, the catalog and the guard, in about an hour: python -m benchmarks"""

from benchmarks import catalog, check, guard, load, real_listings, search

if __name__ == "__main__":
    real_listings.main()
    check.main(list(check.SIZES))
    catalog.main(["sqlite", *map(str, check.SIZES)])
    catalog.main([])
    search.main([])
    load.main([])
    guard.main(guard.CATALOG_SIZE)
