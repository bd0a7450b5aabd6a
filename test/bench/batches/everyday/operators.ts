import {
  Convert,
  GroupSort,
  Key,
  Model,
  PlainDate,
  Summarize,
  type Decimal,
  type Group,
  type Int,
  type List,
  type PlainDateTime,
  type Result,
} from 'sumida';

@Model
export class Line {
  id!: Int;
  customer!: string;
  phone!: string;
  invoiced!: string;
  paidAt!: PlainDateTime;
  amount!: Decimal;
}

@Model
export class Label {
  key!: string;
  value!: string;
}

@Model
export class Count {
  key!: string;
  value!: Int;
}

@Model
export class Total {
  key!: string;
  value!: Decimal;
}

@Model
export class Measure {
  key!: string;
  value!: number;
}

export class Everyday {
  @Convert
  reference(line: Line): Label {
    return { key: `INV-${String(line.id).padStart(10, '0')}`, value: line.phone.replace(/\D/g, '') };
  }

  @Convert
  dueDate(line: Line): Label {
    const invoiced = PlainDate.from(line.invoiced.replaceAll('/', '-'));
    return { key: line.customer, value: `due ${invoiced.add({ days: 30 })}` };
  }

  @Convert
  beforeTax(line: Line): Measure {
    return { key: line.customer, value: line.amount.toNumber() / 1.08 };
  }

  @Convert
  month(line: Line): Total {
    return { key: line.paidAt.toString().slice(0, 7), value: line.amount };
  }

  @Summarize
  monthTotal(@Key('key') amounts: Group<Total>): Total {
    return { key: amounts.any('key'), value: amounts.sum('value') };
  }

  @Summarize
  customers(@Key('invoiced') lines: Group<Line>): Count {
    return { key: lines.any('invoiced'), value: lines.countDistinct('customer') };
  }

  @GroupSort
  gaps(@Key({ group: ['customer'], order: ['paidAt'] }) lines: List<Line>, out: Result<Count>): void {
    for (let i = 1; i < lines.length; i++) {
      const { seconds } = lines[i - 1].paidAt.until(lines[i].paidAt, { largestUnit: 'second' });
      out.add({ key: lines[i].customer, value: seconds });
    }
  }

  @GroupSort
  median(@Key('customer') lines: List<Line>, out: Result<Total>): void {
    const amounts = lines.map((line) => line.amount).sort((a, b) => a.compare(b));
    out.add({ key: lines[0].customer, value: amounts[(amounts.length - 1) >> 1] });
  }
}
