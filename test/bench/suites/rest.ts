import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { inRepository } from '../harness/repository.js';
import type { Entry } from '../harness/types.js';
import { sumida } from '../peers/sumida.js';

const PAGE_RECORDS = 1000;
const NAMES = ['John Doe', 'Jane Smith', 'Müller, Anna', '山田 太郎', 'Priya Raman', "Liam O'Brien", 'Chen Wei'];

function order(id: number): string {
  const mixed = Math.imul(id, 0x9e3779b1) >>> 8;
  const customer = JSON.stringify({ id: mixed % 100_000, name: NAMES[mixed % NAMES.length] });
  const date = new Date(Date.UTC(2025, 0, 1 + (mixed % 365))).toISOString().slice(0, 10);
  const total = ((mixed % 1_000_000) / 100).toFixed(2);
  return `{"order_id":${id},"customer":${customer},"total_amount":${total},"order_date":"${date}","status":"shipped"}`;
}

/** The pages are made beforehand, so that the server takes little of the machine. It ends with this process. */
async function serve(records: number): Promise<string> {
  const pages = Array.from({ length: Math.ceil(records / PAGE_RECORDS) }, (_, page) => {
    const first = page * PAGE_RECORDS;
    const orders = Array.from({ length: Math.min(PAGE_RECORDS, records - first) }, (_, i) => order(first + i + 1));
    return Buffer.from(
      `{"orders":[${orders.join()}],"next":${first + PAGE_RECORDS < records ? `"${page + 1}"` : null}}`,
    );
  });
  const server = createServer(({ url = '' }, response) =>
    response.setHeader('content-type', 'application/json').end(pages[Number(url.split('cursor=')[1] ?? 0)]),
  );
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A tenth of the usual rows, from an API with cursors to a CSV file. */
export const restRecords: Entry = {
  group: 'REST',
  name: 'rest',
  async prepare(bench) {
    const url = await serve(Math.ceil(bench.rows / 10));
    const ours = sumida(
      { sources: 'test/bench/batches/rest', batch: 'bench.rest' },
      bench.scratch,
      bench,
      bench.limits,
    );
    const script = [
      process.execPath,
      inRepository('test/bench/peers/plain-rest.cjs'),
      url,
      join(bench.out, 'orders.csv'),
    ];
    return {
      contestants: [
        { ...ours, env: { ...ours.env, ORDERS_URL: url } },
        { name: 'fetch and fast-csv', command: script },
      ],
      outputs: [{ file: 'orders.csv', ordered: true }],
    };
  },
};
