import polars as pl
from polars import col, lit


def outputs(scan):
    orders = scan("orders/orders.csv", order_id=pl.Int64, customer=pl.String, order_date=pl.String, quantity=pl.Int32,
                  unit_price=pl.Decimal(9, 2), note=pl.String).cache()
    return {
        "clean.csv": orders.filter(col("quantity") > 0).select(
            "order_id", col("customer").str.strip_chars().str.to_uppercase(), col("order_date").str.to_date("%Y/%m/%d"),
            (col("quantity") * col("unit_price")).alias("total"), "note"),
        "rejected.csv": orders.filter(col("quantity").is_null() | (col("quantity") == 0)).select(
            "order_id", reason=pl.when(col("quantity").is_null()).then(lit("no quantity")).otherwise(lit("zero quantity"))),
    }
