import {
  Batch,
  BatchContext,
  BatchDescription,
  csv,
  Export,
  Extract,
  FlowDescription,
  GroupSort,
  Import,
  JobFlow,
  Key,
  lines,
  Model,
  operators,
  Parameter,
  Report,
  Summarize,
  type Group,
  type In,
  type Int,
  type List,
  type Out,
  type Result,
} from 'sumida';

@Model
export class Line {
  text!: string;
}

@Model
export class Word {
  word!: string;
}

@Model
export class WordCount {
  word!: string;
  count!: Int;
}

export class WordOperators {
  @Extract
  split(line: Line, words: Result<Word>): void {
    for (const word of line.text.split(' ')) {
      if (word !== '') words.add({ word });
    }
  }

  @Summarize
  count(@Key('word') words: Group<Word>): WordCount {
    return { word: words.any('word'), count: words.count() };
  }

  /** With an empty key all the records are one group, so this is called exactly once, even if there are none. */
  @GroupSort
  logArguments(@Key({ group: [] }) counts: List<WordCount>, out: Result<WordCount>): void {
    Report.info(`arg1=${BatchContext.get('arg1')}`);
    Report.info(`arg2=${BatchContext.get('arg2')}`);
    for (const count of counts) out.add(count);
  }
}

@JobFlow({ name: 'countWords' })
export class CountWords extends FlowDescription {
  @Import(lines({ basePath: 'text', resourcePattern: '*.txt' })) lines!: In<Line>;
  @Export(csv({ basePath: 'result', resourcePattern: 'words.csv' })) counts!: Out<WordCount>;

  describe(): void {
    const op = operators(WordOperators);
    this.counts.add(op.logArguments(op.count(op.split(this.lines))));
  }
}

@Batch({ name: 'WordCountBatch', comment: 'Counts the words of text files' })
@Parameter({ key: 'arg1', comment: 'Is logged', required: false })
@Parameter({ key: 'arg2', comment: 'Is logged', required: false })
export class WordCountBatch extends BatchDescription {
  describe(): void {
    this.run(CountWords).soon();
  }
}
