// Never run: `npm run typecheck` fails if a line that should be an error is not one, or the reverse.
import { BatchTester, FlowPartTester, JobFlowTester, listOf } from 'sumida/testing';
import { Post, Sale, Shop, ShopOperators, ShopParts, Store, Totals } from './shop.js';

const tester = new JobFlowTester(Totals);
tester.input('sales').prepare([{ id: 1, amount: '1.50', note: null }, { amount: 2 }]);
tester.output('totals').verify([{ count: 1 }], { key: ['store'], match: { amount: (actual) => actual.isZero() } });
tester.output('totals').verify((totals) => totals[0].amount.isZero());
// @ts-expect-error: an output is not an input
tester.input('totals');
// @ts-expect-error: no such port
tester.output('total');
// @ts-expect-error: no such field
tester.input('sales').prepare([{ stor: 'A' }]);
// @ts-expect-error: not the field's type
tester.output('totals').verify([{ count: '1' }]);
// @ts-expect-error: cannot be null
tester.input('sales').prepare([{ store: null }]);
// @ts-expect-error: no such field
tester.output('totals').verify([], { key: ['id'] });
// @ts-expect-error: no such method
tester.addOutputTrace(ShopOperators, 'locat');

const post = new BatchTester(Shop).jobflow(Post);
post.input('open.previous').prepare([{ id: 1 }]);
post.output('open.next').verify([{ id: 1 }]);
// @ts-expect-error: a state's next generation is an output
post.input('open.next');
// @ts-expect-error: no such field
post.output('open.next').verify([{ city: '' }]);

const part = new FlowPartTester({
  inputs: { sales: Sale, stores: Store },
  outputs: { marked: Sale },
  describe({ sales, stores }, { marked }) {
    marked.add(ShopParts.marked(sales));
    // @ts-expect-error: not the part's model
    ShopParts.marked(stores);
  },
});
part.input('stores').prepare([{ city: 'Tokyo' }]);
// @ts-expect-error: no such field
part.output('marked').verify([{ city: 'Tokyo' }]);
// @ts-expect-error: no such field
listOf(Sale, [{ city: 'Tokyo' }]);
