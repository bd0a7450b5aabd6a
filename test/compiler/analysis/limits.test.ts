import { expect } from 'chai';
import { operator } from './project.js';

const repeat = (count: number, text: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => text(n)).join('');

/** Each level makes a closure that the level around it calls from several places. */
const nested = (depth: number) =>
  depth === 0 ? 's.qty;' : `const f${depth} = () => { ${nested(depth - 1)} }; ${repeat(6, () => `f${depth}();`)}`;

const CHAIN = `lib.use(s)${repeat(12, (n) => `.map((x: any) => ({ ...x, n: x.n.toFixed(${n}) }))`)}`;

/** Every call may be of any of the functions, and give any of them. */
const TANGLE = `function tangle(s: Sale) {
  const all: any[] = [${repeat(400, () => '(f: any) => f(f),')}]; all.forEach((f) => f(all[s.qty])); }`;

function facts(title: string, open: ReturnType<typeof operator>, check: (facts, lowered) => void) {
  it(title, () => {
    const { analyser, owner, method } = open();
    check(analyser.analyse(owner, method, ['record']), JSON.stringify(analyser.lower(owner, method)));
  });
}

describe('code that is hard to follow', () => {
  facts(
    'is followed if it only passes closures and results among packages',
    operator(
      's: Sale',
      `const made = [lib.use()], any = () => made[s.qty];
      const steps = [${repeat(12, (n) => `() => Object.values(lib.use().step${n}(any(), any())),`)}];
      made.push(...steps[s.qty]());`,
    ),
    (found) => expect(found).not.to.have.property('unfollowed'),
  );

  facts(
    'is followed through a long chain of callbacks',
    operator('s: Sale', `${CHAIN}; n++;`, { top: 'let n = 0;' }),
    (found) => expect(found.state.map(({ name }) => name)).to.eql(['n']),
  );

  facts(
    'is followed through such a chain while modules load',
    operator('s: Sale', 's.qty = T.n;', { top: `const s = [1], T = ${CHAIN};` }),
    (found) => expect(found).to.deep.include({ state: [] }).and.not.to.have.property('unfollowed'),
  );

  facts('is followed through deeply nested closures', operator('s: Sale', nested(14)), (found) =>
    expect(found.parameters[0].reads).to.eql(['qty']),
  );

  facts(
    'is given up, for facts that are true of any method',
    operator('s: Sale', 'tangle(s);', { top: TANGLE }),
    (found, lowered) => {
      expect(found).to.deep.include({ unfollowed: true, state: [], arguments: { keys: [], computed: true } });
      expect(found.parameters[0]).to.include({ reads: 'all', writes: 'all', streamable: false });
      expect(lowered).to.contain('opaque');
    },
  );

  const members = '@Update other(s: Sale) { half(1); tangle(s); }';
  facts(
    'leaves the other operators their facts',
    operator('s: Sale', 's.qty = half(STEP);', {
      top: `${TANGLE} const STEP = 2, half = (n: number) => n / 2;`,
      members,
    }),
    (found, lowered) => {
      expect(found.parameters[0].reads).to.eql([]);
      expect(lowered).not.to.contain('opaque');
    },
  );

  for (const declaration of ['let rate = 1, T = [rate]', 'const T = [1]'])
    facts(
      `may have changed ${declaration}`,
      operator('s: Sale', 's.qty = T[0];', { top: `${TANGLE} ${declaration}, half = (n: number) => n;`, members }),
      (_, lowered) => expect(lowered).to.contain('opaque'),
    );

  facts(
    'spoils every fact if it runs while modules load',
    operator('s: Sale', '', { top: `${TANGLE} tangle(new Sale());` }),
    (found) => expect(found.unfollowed).to.equal(true),
  );

  const other = `${TANGLE} tangle(new Sale());`;
  facts('does no harm in a file that no batch imports', operator('s: Sale', '', { other }), (found) =>
    expect(found).not.to.have.property('unfollowed'),
  );
  facts(
    'counts in one that is imported for its effects',
    operator('s: Sale', '', { top: 'import "./other";', other }),
    (found) => expect(found.unfollowed).to.equal(true),
  );

  const cases = (depth: number) =>
    depth === 0
      ? 's.qty++;'
      : `switch (s.qty + ${depth}) { case 1: s.big++; case 2: s.big++; case 3: ${cases(depth - 1)} }`;
  facts('is lowered only up to a size', operator('s: Sale', cases(18)), (_, lowered) =>
    expect(lowered).to.contain('too much code'),
  );
});
