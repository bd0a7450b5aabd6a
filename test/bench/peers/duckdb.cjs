// Runs each argument as a statement in DuckDB. Plain CommonJS, so that nothing but DuckDB adds to its start-up.
const { DuckDBInstance } = require('@duckdb/node-api');

async function main() {
  const instance = await DuckDBInstance.create(':memory:', { preserve_insertion_order: 'false' });
  const connection = await instance.connect();
  for (const statement of process.argv.slice(2)) await connection.run(statement);
}

main();
