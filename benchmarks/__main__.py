"""Every speed benchmark but the weekly run's, in about an hour: python -m benchmarks"""

from benchmarks import catalog, check, guard, load, neighbours, openapi, real_listings, search, typescript, wallet

if __name__ == "__main__":
    real_listings.main()
    check.main(list(check.SIZES))
    openapi.main()
    for of_both_databases in catalog, neighbours, search, load:
        of_both_databases.main([])
    guard.main()
    typescript.main()
    wallet.main()
