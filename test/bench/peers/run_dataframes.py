"""Runs one job with Spark's DataFrame API: spark-submit run_dataframes.py JOB DATA OUT

Each output is a folder of parts, as Spark leaves it. Nothing is joined into one file, checked or synced.
"""

import sys
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as f

job, data, out = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
spark = (
    SparkSession.builder.config("spark.sql.session.timeZone", "UTC")
    # The default of 200 is for more than two cores.
    .config("spark.sql.shuffle.partitions", "32")
    .getOrCreate()
)


def read(path: str, schema: str) -> DataFrame:
    # With no timestampFormat, Spark uses its own parser, which is faster than Java's.
    return spark.read.csv(str(data / path), schema=schema, header=True, escape='"')


def write(frame: DataFrame, name: str) -> None:
    frame.write.csv(str(out / name), header=True, timestampFormat="yyyy-MM-dd HH:mm:ss")


def sales() -> None:
    stores = read("master/store_info.csv", "store_code string, store_name string")
    items = read(
        "master/item_info.csv",
        "code string, item_name string, category_code string, price int, begin_date date, end_date date",
    )
    sold = read(
        "sales/2026-04-01.csv",
        "sales_date_time timestamp, store_code string, item_code string, amount int, unit_price int, selling_price int",
    )
    on_sale = (sold.item_code == items.code) & f.to_date("sales_date_time").between(items.begin_date, items.end_date)
    message = f.when(f.isnull("store_name"), "unknown store").when(f.isnull("category_code"), "unknown item")
    joined = sold.join(f.broadcast(stores), "store_code", "left").join(f.broadcast(items), on_sale, "left")
    # One scan feeds both outputs: good rows collapse into their category, and bad rows keep their identity.
    identity = ["sales_date_time", "store_code", "item_code"]
    grouped = (
        joined.withColumn("message", message)
        .groupBy("message", "category_code", *(f.when(f.isnotnull("message"), f.col(it)).alias(it) for it in identity))
        .agg(
            f.count("*").cast("int").alias("n"),
            f.sum("amount").alias("amount_total"),
            f.sum("selling_price").alias("selling_price_total"),
        )
        .coalesce(2)
        .cache()
    )
    good = grouped.where(f.isnull("message")).select("category_code", "amount_total", "selling_price_total")
    write(good.coalesce(1).sortWithinPartitions(f.desc("selling_price_total"), "category_code"), "category.csv")
    bad = grouped.where(f.isnotnull("message")).withColumn("copy", f.explode(f.sequence(f.lit(1), "n")))
    write(bad.select(*identity, "message"), "error.csv")


def ledger() -> None:
    entries = read("ledger/entries.csv", "entry_id long, account string, booked_at timestamp, amount decimal(12, 2)")
    so_far = (
        Window.partitionBy("account")
        .orderBy("booked_at", "entry_id")
        .rowsBetween(Window.unboundedPreceding, Window.currentRow)
    )
    write(entries.withColumn("balance", f.sum("amount").over(so_far)), "balances.csv")


{"sales": sales, "ledger": ledger}[job]()
spark.stop()
