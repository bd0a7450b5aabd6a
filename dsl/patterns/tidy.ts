const FULL_WIDTH_OFFSET = 0xfee0;

/**
 * Undoes what keyboards and word processors do to digits, signs and spaces. It is narrower than Unicode's NFKC on
 * purpose, which would also turn `10²` into `102`.
 */
export function tidy(text: string): string {
  if (/^[!-~]*$/.test(text)) return text;
  return text
    .replace(/[\uff01-\uff5e]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - FULL_WIDTH_OFFSET))
    .replace(/[\u2010-\u2013\u2212]/g, '-')
    .replace(/\u2019/g, "'")
    .replace(/[\u200b\u200e\u200f\u202a-\u202e]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}
