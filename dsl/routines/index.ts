export { Numeric } from './numeric.js';
export { Relational } from './relational.js';
export { StringHandling } from './string-handling.js';
export { TalendDate, type AnyDate, type DatePart, type DateUnit } from './talend-date.js';
