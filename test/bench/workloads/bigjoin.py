import polars as pl
from polars import col


def outputs(scan):
    lines = scan("orders/lines.csv", order_id=pl.Int64, line_no=pl.Int32, quantity=pl.Int32,
                 unit_price=pl.Decimal(11, 4), discount=pl.Decimal(3, 2))
    orders = scan("orders/orders.csv", order_id=pl.Int64, customer_id=pl.Int32, order_date=pl.Date, status=pl.String)
    return {"revenue.csv": lines.join(orders.filter(col("status") != "VOID"), on="order_id").group_by("customer_id")
            .agg(lines=pl.len(), revenue=(col("quantity") * col("unit_price") * (1 - col("discount"))).sum())}
