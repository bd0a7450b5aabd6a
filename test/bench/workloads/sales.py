import polars as pl
from polars import col, lit

ORDERED = ["category.csv"]


def outputs(scan):
    text, int32 = pl.String, pl.Int32
    stores = scan("master/store_info.csv", store_code=text, store_name=text)
    items = scan("master/item_info.csv", item_code=text, item_name=text, category_code=text, unit_price=int32,
                 begin_date=pl.Date, end_date=pl.Date)
    # Polars has no left join on a range: each item's periods are laid side by side instead.
    periods = items.group_by("item_code").agg(
        edge(col(name)).alias(f"{name}{i}")
        for name in ("category_code", "begin_date", "end_date")
        for i, edge in enumerate((pl.Expr.first, pl.Expr.last)))
    day = col("sales_date_time").dt.date()
    joined = (
        scan("sales/2026-04-01.csv", sales_date_time=text, store_code=text, item_code=text, amount=int32,
             unit_price=int32, selling_price=pl.Int64)
        .with_columns(col("sales_date_time").str.to_datetime("%Y-%m-%d %H:%M:%S", cache=False))
        .join(stores.select("store_code", known=lit(True)), on="store_code", how="left")
        .join(periods, on="item_code", how="left")
        .with_columns(category_code=pl.when(day.is_between("begin_date0", "end_date0")).then("category_code0")
                      .when(day.is_between("begin_date1", "end_date1")).then("category_code1"))
        .with_columns(message=pl.when(col("known").is_null()).then(lit("unknown store"))
                      .when(col("category_code").is_null()).then(lit("unknown item")))
        .select("sales_date_time", "store_code", "item_code", "amount", "selling_price", "category_code", "message")
        .cache())
    return {
        "category.csv": joined.filter(col("message").is_null()).group_by("category_code")
        .agg(amount_total=col("amount").cast(pl.Int64).sum(), selling_price_total=col("selling_price").sum())
        .sort(["selling_price_total", "category_code"], descending=[True, False]),
        "error.csv": joined.filter(col("message").is_not_null()).select("sales_date_time", "store_code", "item_code", "message"),
    }
