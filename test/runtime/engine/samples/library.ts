// The operators that random flows are built from. Each takes and gives `Row`s, and none fails on any data.
import { Branch, CoGroup, Convert, Decimal, Extract, Fold, GroupSort, Key, Logging, Model, Split } from 'sumida';
import { MasterBranch, MasterCheck, MasterJoin, MasterJoinUpdate, MasterSelection, Summarize, Update } from 'sumida';
import type { Group, GroupView, Instant, Int, List, Master, PlainDate, PlainDateTime, Result, View } from 'sumida';

@Model
export class Narrow {
  id!: Int;
  units!: Int;
  name!: string;
  kind!: 'A' | 'B' | 'C';
  amount!: Decimal;
}

@Model
export class Row extends Narrow {
  text!: string | null;
  int!: Int | null;
  big!: bigint | null;
  num!: number | null;
  flag!: boolean | null;
  dec!: Decimal | null;
  day!: PlainDate | null;
  time!: PlainDateTime | null;
  at!: Instant | null;
}

@Model
export class Few {
  id!: Int;
  text!: string | null;
  dec!: Decimal | null;
}

/** Depends on the order of its arguments, so that a wrong order of records shows. */
const mix = (a: Int, b: Int): Int => (a * 31 + b + 1) % 100_003;

export class RecordOperators {
  private seen = 0;

  @Update
  change(row: Row, by: Int): void {
    row.units = mix(row.units, by);
    if (row.id % 2 === 0) row.name = `${row.text ?? 'none'}/${row.kind}`;
    if (row.dec !== null) row.amount = row.amount.plus(row.dec);
  }

  @Update
  changeKeys(row: Row): void {
    [row.name, row.text] = [row.text ?? '', row.name];
    row.int = row.units % 3;
    row.dec = row.flag ? null : row.amount;
    row.kind = row.kind === 'A' ? 'B' : 'A';
  }

  @Update
  number(row: Row): void {
    row.units = this.seen = mix(this.seen, row.id);
  }

  @Convert
  convert(row: Row): Row {
    return { ...row, name: row.name.toUpperCase().trim(), amount: row.amount.times(3).round(1, 'halfEven') };
  }

  @Branch
  branch(row: Row): 'low' | 'high' | 'none' {
    if (row.dec === null) return 'none';
    return row.dec.lessThan(row.amount) ? 'low' : 'high';
  }

  @Extract
  repeat(row: Row, copies: Result<Row>, odd: Result<Row>): void {
    for (let i = 0; i < row.units % 3; i++) {
      row.id = mix(row.id, i);
      copies.add(row);
    }
    if (row.id % 2 === 1) odd.add({ ...row, amount: row.amount.negated() });
  }

  @Split
  split(row: Row, first: Result<Row>, second: Result<Row>): void {
    first.add({ ...row, text: null });
    second.add({ ...row, name: row.kind });
  }

  @Logging({ level: 'debug' })
  log(row: Row): string {
    return row.name;
  }

  @Update
  survey(row: Row, all: View<Row>): void {
    row.units = all.slice(0, 20).reduce((units, other) => mix(units, other.id), all.length);
    row.text = all.at(-1)?.text ?? null;
  }

  @Update
  lookUp(row: Row, @Key({ group: ['text', 'dec'], order: ['-num'] }) others: GroupView<Row>): void {
    for (const other of others.find(row.text, row.dec)) {
      row.units = mix(row.units, other.id);
      row.name = other.name;
    }
  }
}

/** The operators that have a key, for any key. */
export function keyedOperators(group: string[], order: string[], nulls: 'match' | 'miss') {
  const key = { group, order };
  const unordered = { group };
  const first = { nulls, duplicates: 'first' } as const;
  const selected = { nulls, selection: 'select' };

  class KeyedOperators {
    private groups = 0;

    @MasterSelection
    select(masters: List<Row>, row: Row): Row | undefined {
      return masters.find((master) => (master.id + row.id) % 3 !== 0);
    }

    @MasterCheck({ nulls })
    check(@Key(key) master: Master<Row>, @Key(unordered) row: Row): boolean {
      return master.kind !== row.kind;
    }

    @MasterCheck(selected)
    checkSelected(@Key(key) master: Master<Row>, @Key(unordered) row: Row): boolean {
      return master.units >= row.units;
    }

    @MasterJoin(first)
    join(@Key(key) master: Master<Row>, @Key(unordered) row: Row): Row {
      return { ...row, units: mix(row.units, master.id), name: master.name, big: master.big };
    }

    @MasterJoin(selected)
    joinSelected(@Key(key) master: Master<Row>, @Key(unordered) row: Row): Row {
      return { ...master, id: mix(master.id, row.id), amount: row.amount };
    }

    @MasterJoinUpdate(first)
    joinUpdate(@Key(key) master: Master<Row>, @Key(unordered) row: Row): void {
      row.units = mix(row.units, master.id);
      row.amount = master.amount;
    }

    @MasterJoinUpdate(selected)
    joinUpdateSelected(@Key(key) master: Master<Row>, @Key(unordered) row: Row): void {
      row.units = mix(row.units, master.id);
      row.text = master.text;
    }

    @MasterBranch(first)
    joinBranch(@Key(key) master: Master<Row> | null, @Key(unordered) row: Row): 'low' | 'high' | 'none' {
      return master === null ? 'none' : master.id < row.id ? 'low' : 'high';
    }

    @MasterBranch(selected)
    joinBranchSelected(@Key(key) master: Master<Row> | null, @Key(unordered) row: Row): 'low' | 'high' | 'none' {
      row.units = mix(row.units, master?.id ?? 7);
      return master?.flag ? 'low' : master ? 'high' : 'none';
    }

    @GroupSort
    running(@Key(key) rows: Iterable<Row>, out: Result<Row>): void {
      let units = 0;
      let total = Decimal.ZERO;
      for (const row of rows) {
        row.units = units = mix(units, row.id);
        out.add(row);
        total = total.plus(row.amount);
        if (units % 5 === 0) out.add({ ...row, amount: total });
      }
    }

    @GroupSort
    ends(@Key(key) rows: List<Row>, firsts: Result<Row>, others: Result<Row>): void {
      if (rows.length > 0) firsts.add({ ...rows[0], units: rows.length });
      for (let i = rows.length - 1; i > 0; i--) others.add(rows[i]);
    }

    @GroupSort
    numberGroups(@Key(key) rows: List<Row>, out: Result<Row>): void {
      this.groups++;
      for (const row of rows) out.add({ ...row, units: this.groups });
    }

    @CoGroup
    coGroup(
      @Key(key) left: List<Row>,
      @Key(unordered) middle: Iterable<Row>,
      @Key(key) right: List<Row>,
      out: Result<Row>,
    ): void {
      let units = mix(left.length, right.length);
      for (const row of middle) units = mix(units, row.id);
      for (const row of left) out.add({ ...row, units, name: right.at(-1)?.name ?? row.name });
      if (left.length === 0) out.add({ ...(right[0] ?? blank()), units });
    }

    @Fold
    fold(@Key(key) left: Row, right: Row): void {
      left.units = mix(left.units, right.id);
      left.amount = left.amount.plus(right.amount);
      if (right.kind === 'A') left.name = right.name;
    }

    @Summarize
    totals(@Key(unordered) rows: Group<Row>): Row {
      return {
        ...blank(),
        id: rows.count(),
        units: rows.sum('units') % 100_003,
        name: rows.any('name') ?? 'nothing',
        kind: rows.any('kind') ?? 'C',
        amount: rows.sum('amount'),
        big: BigInt.asIntN(64, rows.sum('big')),
        dec: rows.sum('dec'),
      };
    }

    @Summarize
    least(@Key(unordered) rows: Group<Row>): Row {
      const [text, int, big, num] = [rows.min('text'), rows.min('int'), rows.min('big'), rows.min('num')] as const;
      const [flag, dec, day, at] = [rows.min('flag'), rows.min('dec'), rows.min('day'), rows.min('at')] as const;
      return { ...blank(), id: rows.min('id') ?? 0, text, int, big, num, flag, dec, day, at, time: rows.min('time') };
    }

    @Summarize
    most(@Key(unordered) rows: Group<Row>): Row {
      const [text, int, big, num] = [rows.max('text'), rows.max('int'), rows.max('big'), rows.max('num')] as const;
      const [flag, dec, day, at] = [rows.max('flag'), rows.max('dec'), rows.max('day'), rows.max('at')] as const;
      return { ...blank(), id: rows.max('id') ?? 0, text, int, big, num, flag, dec, day, at, time: rows.max('time') };
    }

    @Summarize
    firsts(@Key(key) rows: Group<Row>): Row {
      const [text, dec, day] = [rows.any('text'), rows.any('dec'), rows.any('day')] as const;
      return { ...blank(), id: rows.any('id') ?? 0, text, dec, day, num: rows.sum('num') };
    }

    @Summarize
    variety(@Key(unordered) rows: Group<Row>): Row {
      const [text, dec, num, at] = (['text', 'dec', 'num', 'at'] as const).map((field) => rows.countDistinct(field));
      return { ...blank(), id: text, units: dec, int: num, num: at };
    }
  }
  return KeyedOperators;
}

function blank(): Row {
  const nulls = { text: null, int: null, big: null, num: null, flag: null, dec: null, day: null, time: null, at: null };
  return { id: 0, units: 0, name: '', kind: 'C', amount: Decimal.ZERO, ...nulls };
}
