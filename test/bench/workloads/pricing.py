"""The pricing example. Amounts are whole cents in 64 bits, since Polars' decimals always take 128."""
from datetime import date
from decimal import Decimal

import polars as pl
from polars import col, when

TIER = pl.Enum(["BASIC", "SILVER", "GOLD", "PLATINUM"])
CATEGORY = pl.Enum(["FOOD", "BOOKS", "TOOLS", "ELECTRONICS"])
REGION = pl.Enum(["HOME", "EU", "OVERSEAS"])
CURRENCY = pl.Enum(["EUR", "USD", "CHF", "JPY"])
TERMS = pl.Enum(["NET14", "NET30", "EOM", "INSTALMENTS"])


def by(name, *values):
    """One value for each member of an enumeration, in its order."""
    code = col(name).to_physical()
    chosen = when(code == 0).then(values[0])
    for index, value in enumerate(values[1:-1], 1):
        chosen = chosen.when(code == index).then(value)
    return chosen.otherwise(values[-1])


# Rounded quotients of amounts that are not negative. The divisors of the halves are even.
def ceil(amount, divisor):
    return (amount + (divisor - 1)) // divisor


def half_up(amount, divisor):
    return (amount + divisor // 2) // divisor


def half_even(amount, divisor):
    return (amount + (divisor // 2 - 1) + ((amount // divisor) & 1)) // divisor


def units(name):
    return col(name).to_physical().cast(pl.Int64)


def decimal(amount, scale=2):
    return amount.cast(pl.Decimal(18, 0)) * pl.lit(Decimal(1).scaleb(-scale))


# Days are counted from Thursday, 1 January 1970.
def weekday_from_monday(day):
    return (day + 3) % 7


def working_day(day):
    weekday = weekday_from_monday(day)
    return when(weekday >= 5).then(day + 7 - weekday).otherwise(day)


def as_date(day):
    return day.cast(pl.Int32).cast(pl.Date)


def calendar_key(name):
    day = col(name).dt
    return day.year() * 512 + day.month().cast(pl.Int32) * 32 + day.day()


def outputs(scan):
    money = pl.Decimal(9, 2)
    lines = scan("orders/lines.csv", line_id=pl.Int64, order_date=pl.Date, customer_since=pl.Date, tier=TIER,
                 category=CATEGORY, quantity=pl.Int64, unit_price=money, unit_cost=money, unit_weight=pl.Decimal(9, 3),
                 coupon=money, region=REGION, express=pl.Boolean, currency=CURRENCY, exchange_rate=pl.Decimal(9, 4),
                 terms=TERMS)
    quantity, listed, cost, net, freight, fees = map(col, ("quantity", "list", "cost", "net", "freight", "fees"))
    total, billed, margin, ship, express = map(col, ("total", "billed", "margin", "ship", "express"))
    ordered, unit_floor = col("order_date").to_physical(), col("unit_floor")
    overseas, electronics = col("region") == "OVERSEAS", col("category") == "ELECTRONICS"
    instalments = col("terms") == "INSTALMENTS"
    volume_rate = when(quantity < 10).then(0).when(quantity < 50).then(3).when(quantity < 100).then(8).otherwise(12)
    on_sale = electronics & col("order_date").is_between(date(2026, 11, 20), date(2026, 11, 30))
    weekend_food = (col("category") == "FOOD") & (weekday_from_monday(ordered) >= 5)
    offered = when(on_sale).then(half_up(net * 85, 100)).when(weekend_food).then(net * 98 // 100).otherwise(net)
    priced = (
        lines.with_columns(
            list=units("unit_price") * quantity, cost=units("unit_cost") * quantity,
            weight=ceil(units("unit_weight") * quantity * 108, 100000),
            years=((calendar_key("order_date") - calendar_key("customer_since")) // 512).clip(upper_bound=10),
            ship=ordered + when(express).then(0).otherwise(by("category", 1, 2, 4, 3)))
        .with_columns(
            net=listed - half_up(listed * volume_rate, 100), ship=working_day(ship),
            freight=by("region", 490, 950, 2400) + by("region", 35, 80, 315) * col("weight"))
        .with_columns(
            net=net - half_even(net * by("tier", 0, 20, 45, 75), 1000), freight=freight + half_up(freight * 725, 10000),
            delivery_date=as_date(ship + by("region", 2, 5, 16)), next_month=as_date(ship).dt.offset_by("1mo"))
        .with_columns(
            net=net - net * col("years") // 200,
            freight=when(express).then(freight + ceil(freight, 2).clip(lower_bound=990)).otherwise(freight),
            due=by("terms", ship + 14, ship + 30, col("next_month").dt.month_end().to_physical(),
                   col("next_month").to_physical()) + when(col("tier") == "PLATINUM").then(15).otherwise(0))
        .with_columns(net=pl.max_horizontal(offered - units("coupon").fill_null(0), ceil(listed * 65, 100),
                                            pl.min_horizontal(listed, ceil(cost * 105, 100))))
        .with_columns(
            freight=when(~express & (net >= 50000) & (col("region") == "HOME")).then(0).otherwise(freight),
            fees=when(net > 100000).then(ceil(net * 35, 10000)).when(net < 2500).then(450).otherwise(0)
            + when(electronics).then((35 * quantity).clip(upper_bound=2000)).otherwise(0),
            unit_floor=net * 100 // quantity, margin=net - cost)
        .with_columns(
            duty=when(overseas).then((net + freight) * by("category", 64, 0, 27, 39) // 1000).otherwise(0),
            tax=when(overseas).then(0).otherwise(
                half_up(net * by("category", 7, 7, 19, 19), 100) + half_even((freight + fees) * 19, 100)),
            margin_permille=margin.sign() * ((margin.abs() * 2000 + net) // (2 * net)))
        .with_columns(
            total=net + freight + fees + col("duty") + col("tax"),
            commission=margin.clip(lower_bound=0) * when(col("margin_permille") >= 300).then(6).otherwise(4))
        .with_columns(total=when(instalments).then(total + half_up(total * 7110, 365000)).otherwise(total))
        .with_columns(billed=half_even(total * units("exchange_rate"), 10000))
        .with_columns(billed=when(col("currency") == "EUR").then(billed).otherwise(billed + ceil(billed * 125, 10000)))
        .with_columns(billed=by("currency", billed, billed, (billed + 2) // 5 * 5, half_up(billed, 100) * 100)))
    rounds_up = 2 * (net * 100 - unit_floor * quantity) + (unit_floor & 1) > quantity
    # Months are added only where the result is wanted: a null costs next to nothing.
    warranty_end = pl.coalesce(when(electronics).then("delivery_date").dt.offset_by("2y"),
                               when(col("category") == "TOOLS").then("delivery_date").dt.offset_by("18mo"))
    return {"invoice_lines.csv": priced.select(
        line_id="line_id", discount=decimal(listed - net), net_unit_price=decimal(unit_floor + rounds_up, 4),
        tax=decimal(col("tax")), total=decimal(total), currency="currency", billed=decimal(billed),
        first_payment=decimal(when(instalments).then(billed - billed // 3 * 2).otherwise(billed)),
        cash_discount=decimal(when(col("terms") == "NET30").then(billed // 50).otherwise(0)),
        delivery_date="delivery_date", due_date=as_date(working_day(col("due"))), warranty_end=warranty_end,
        margin_percent=decimal(col("margin_permille"), 1), commission=decimal(half_even(col("commission"), 100)),
        points=net // 1000 * by("tier", 1, 2, 3, 5))}
