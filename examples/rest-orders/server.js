// A stand-in for the orders API. It prints its address; a port of 0 picks a free one.
//
//   export ORDERS_URL=http://127.0.0.1:8080 ORDERS_TOKEN=let-me-in
//   node server.js 8080 &
//   npx dslc compile && npx yaess-batch example.restOrders
import { createServer } from 'node:http';
import process from 'node:process';

// As text, since JSON.stringify would write 120.50 as 120.5.
const ORDERS = `{
  "orders": [
    { "order_id": 101, "customer_name": "John Doe", "total_amount": 250.75, "order_date": "2025-01-10" },
    { "order_id": 102, "customer_name": "Jane Smith", "total_amount": 120.50, "order_date": "2025-01-09" }
  ]
}`;

const token = process.env.ORDERS_TOKEN;
if (!token) throw new Error('Set ORDERS_TOKEN to the token that requests must carry.');

function answer({ method, url, headers }) {
  if (headers.authorization !== `Bearer ${token}`) return [401, '{ "error": "wrong token" }'];
  return method === 'GET' && url === '/orders' ? [200, ORDERS] : [404, '{ "error": "not found" }'];
}

const server = createServer((request, response) => {
  const [status, body] = answer(request);
  response.writeHead(status, { 'content-type': 'application/json' }).end(body);
});
server.listen(Number(process.argv[2] ?? 8080), '127.0.0.1', () =>
  process.stdout.write(`http://127.0.0.1:${server.address().port}\n`),
);
