import { Batch, BatchContext, BatchDescription, Parameter, Report, Script, ScriptDescription } from 'sumida';
import { TalendDate } from 'sumida/routines';
import { StringConverter } from './helpers/string-converter.js';

@Script({ name: 'printTitle' })
export class PrintTitle extends ScriptDescription {
  run(): void {
    Report.info(`Today is ${TalendDate.getDate('EEEE, d MMMM yyyy')}`);
    console.log(StringConverter.capitalize(BatchContext.require('text')));
  }
}

@Batch({ name: 'example.routines', comment: 'Calls a routine from a script' })
@Parameter({ key: 'text', comment: 'What to capitalize', default: 'mighty critical strike' })
export class Routines extends BatchDescription {
  describe(): void {
    this.run(PrintTitle).soon();
  }
}
