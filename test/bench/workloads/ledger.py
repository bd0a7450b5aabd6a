import polars as pl
from polars import col


def outputs(scan):
    entries = scan("ledger/entries.csv", entry_id=pl.Int64, account=pl.String, booked_at=pl.String, amount=pl.Decimal(12, 2))
    return {"balances.csv": entries.with_columns(col("booked_at").str.to_datetime("%Y-%m-%d %H:%M:%S", cache=False))
            .sort("account", "booked_at", "entry_id").with_columns(balance=col("amount").cum_sum().over("account"))}
