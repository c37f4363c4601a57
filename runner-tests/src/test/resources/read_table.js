// Prints a Lance table as a JSON list of rows.
const path = require("node:path");
const lancedb = require("@lancedb/lancedb");

/** @param {string} location */
async function print(location) {
  const database = await lancedb.connect(path.dirname(location));
  const table = await database.openTable(path.basename(location, ".lance"));
  const rows = await table.query().toArray();
  console.log(JSON.stringify(rows.map((row) => row.toArray())));
}

print(process.argv[2]);
