// The REST job as one would write it by hand: node plain-rest.cjs URL FILE
const { once } = require('node:events');
const { createWriteStream } = require('node:fs');
const { format } = require('fast-csv');

async function main(base, path) {
  const csv = format({
    headers: ['order_id', 'customer', 'total_amount', 'order_date'],
    includeEndRowDelimiter: true,
  });
  csv.pipe(createWriteStream(path));
  for (let query = ''; query !== undefined;) {
    const response = await globalThis.fetch(`${base}/orders${query}`);
    if (!response.ok) throw new Error(`The server answered ${response.status}.`);
    const { orders, next } = JSON.parse(await response.text());
    for (const order of orders) {
      const row = [order.order_id, order.customer.name, order.total_amount.toFixed(2), order.order_date];
      if (!csv.write(row)) await once(csv, 'drain');
    }
    query = next === null ? undefined : `?cursor=${next}`;
  }
  csv.end();
}

main(...process.argv.slice(2));
