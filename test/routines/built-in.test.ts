import { expect } from 'chai';
import { Instant, PlainDate, PlainDateTime } from 'sumida';
import { Numeric, StringHandling as S, TalendDate as T } from 'sumida/routines';

const day = (text) => PlainDate.from(text);
const time = (text) => PlainDateTime.from(text);
const instant = (text) => Instant.from(text);

// The examples in their doc comments are checked by listing.test.ts. These are the edges.
describe('sumida/routines', () => {
  const zone = process.env.TZ;
  before(() => void (process.env.TZ = 'America/New_York'));
  after(() => void (zone === undefined ? delete process.env.TZ : (process.env.TZ = zone)));

  for (const [call, expected] of [
    [() => T.parseDate('yyyyMMddHHmmss.S', '20250110103000.5'), '2025-01-10T10:30:00.5'],
    [() => T.parseDate('dd-MMM-yy', '05-jan-85').year, 1985],
    [() => T.formatDate('yy hh:mm a', time('1985-01-05T00:05')), '85 12:05 AM'],
    [() => T.formatDate('HH:mm Z XXX', instant('2025-07-01T12:00Z')), '08:00 -0400 -04:00'],
    [() => T.formatDate('HH:mm X', instant('2025-07-01T12:00Z'), 'Asia/Kolkata'), '17:30 +0530'],
    [() => T.isDate('2025-1-5', 'yyyy-MM-dd'), false],
    [() => T.isDate(null, 'yyyy-MM-dd'), false],
    [() => T.isDate('2025-01-05 09:00+0900', 'yyyy-MM-dd HH:mmZ'), true],
    [() => T.addDate(instant('2025-03-08T17:00Z'), 1, 'dd'), '2025-03-09T16:00:00Z'],
    [() => T.addDate(instant('2025-03-08T17:00Z'), 24, 'HH'), '2025-03-09T17:00:00Z'],
    [() => T.addDate(null, 1, 'dd'), null],
    [() => T.diffDate(instant('2025-03-09T16:00Z'), instant('2025-03-08T17:00Z')), 1],
    [() => T.diffDate(instant('2025-03-09T16:00Z'), instant('2025-03-08T17:00Z'), 'HH'), 23],
    [() => T.diffDate(day('2025-01-01'), time('2025-01-02T23:00')), -1],
    [() => T.diffDate(time('2025-01-01T00:00:02'), day('2025-01-01'), 'SSS'), 2000],
    [() => T.diffDateFloor(day('2025-02-27'), day('2024-01-28'), 'MM'), 12],
    [() => T.compareDate(null, day('2025-01-01')), -1],
    [() => T.compareDate(time('2025-01-01T10:00'), day('2025-01-01'), 'yyyy-MM-dd'), 0],
    [() => T.getLastDayOfMonth(time('2023-02-01T10:30')), '2023-02-28T10:30:00'],
    [() => T.getPartOfDate('DAY_OF_WEEK', day('2025-01-05')), 1],
    [() => T.getPartOfDate('YEAR', null), null],
    [() => T.getDate("CCYY-MM-DD 'DD' hh").replace(/\d/g, '0'), '0000-00-00 DD 00'],
    [() => S.LEFT('𠮷野家', 1), '𠮷'],
    [() => S.RIGHT('abc', 0), ''],
    [() => S.RIGHT('abc', 9), 'abc'],
    [() => S.SUBSTR('abc', 0, 2), 'ab'],
    [() => S.SUBSTR('abc', 9, 2), ''],
    [() => S.LPAD('abc', 2, '0'), 'abc'],
    [() => S.UPCASE(null), null],
    [() => S.LEN(null), -1],
    [() => S.CHANGE('a-b.c\\d', '\\-|\\.|\\\\', '_'), 'a_b_c_d'],
    [() => Numeric.convertImpliedDecimalFormat('9V99', ' 5 '), '0.05'],
  ]) {
    it(`${String(call).slice(4)} is ${expected}`, () => {
      const result = call();
      expect(result && typeof result === 'object' ? String(result) : result).to.equal(expected);
    });
  }

  for (const [call, message] of [
    [() => T.parseDate('yyyy-MM-dd', '2025-02-30'), 'is not a date'],
    [() => T.parseDate('yyyy-MM-dd', '2025-01-10 and more'), 'is not a date'],
    [() => T.parseDate('yyyy-MM-dd HH:mm', '2025-01-10'), 'is not a date'],
    [() => T.parseDate('yyyy-MM-dd HH:mmZ', '2025-01-10 09:00+0900'), 'would be lost'],
    [() => T.parseDateInUTC('yyyy-MM-dd HH:mmZ', '2025-01-10 09:00'), 'is not a date'],
    [() => T.formatDate('YYYY-MM-dd', day('2024-12-30')), 'Use yyyy'],
    [() => T.isDate('2025-01-10', 'yyyy-mm-dd'), 'The month is MM'],
    [() => T.diffDate(day('2025-01-01'), null), 'this is null'],
    [() => T.addDate(day('2025-01-01'), 1, 'HH'), 'has no time'],
    [() => T.addDate(day('2025-01-01'), 1, 'DD'), 'is not one of'],
    [() => S.LEFT('abc', -1), 'not negative'],
    [() => Numeric.sequence('odd', 0.5), 'not a whole number'],
    [() => Numeric.convertImpliedDecimalFormat('9V99', '1.23'), 'does not fit'],
  ]) {
    it(`${String(call).slice(4)} is refused`, () => void expect(call).to.throw(message));
  }
});
