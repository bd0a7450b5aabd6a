import ts from 'typescript';

/** Parsing the standard library takes most of a check's time, so every program in the process shares the result. */
const parsed = new Map<string, ts.SourceFile>();

/** A compiler host that parses a file again only if its text has changed. */
export function createCachingHost(options: ts.CompilerOptions, directory: string): ts.CompilerHost {
  const host = ts.createCompilerHost(options);
  const settings = JSON.stringify([options.target, options.module, options.moduleResolution, options.moduleDetection]);
  return {
    ...host,
    getCurrentDirectory: () => directory,
    jsDocParsingMode: ts.JSDocParsingMode.ParseForTypeInfo,
    getSourceFile(fileName, version) {
      const text = host.readFile(fileName);
      if (text === undefined) return undefined;
      const format = typeof version === 'object' ? (version.impliedNodeFormat ?? 'any') : 'alone';
      const key = `${settings} ${format} ${fileName}`;
      if (parsed.get(key)?.text !== text) parsed.set(key, parse(fileName, text, version));
      return parsed.get(key);
    },
  };
}

/** Doc comments are a quick app's help. Those of TypeScript's and Node's libraries would only cost time. */
function parse(fileName: string, text: string, version: ts.ScriptTarget | ts.CreateSourceFileOptions): ts.SourceFile {
  const wanted = typeof version === 'object' && !/\/node_modules\/(typescript|@types|rxjs)\//.test(fileName);
  const options = wanted ? { ...version, jsDocParsingMode: ts.JSDocParsingMode.ParseAll } : version;
  return ts.createSourceFile(fileName, text, options);
}
