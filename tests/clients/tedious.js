// tedious against tarn. Run by test_programs.py.
const assert = require("node:assert/strict");
const { promisify } = require("node:util");
const { Connection, Request, TYPES } = require("tedious");

const db = new Connection({
  server: "localhost",
  authentication: {
    type: "default",
    options: { userName: process.env.LOGIN, password: process.env.SQLCMDPASSWORD },
  },
  options: { port: Number(process.env.PORT), trustServerCertificate: true },
});
const step = (name) => promisify(db[name].bind(db))();

function run(text, fill = () => {}, method = "execSql") {
  return new Promise((resolve, reject) => {
    const result = { rows: [], outputs: {} };
    const request = new Request(text, (error, count) =>
      error ? reject(error) : resolve({ ...result, count }),
    );
    request.on("row", (columns) => result.rows.push(columns.map((column) => column.value)));
    request.on("returnValue", (name, value) => (result.outputs[name] = value));
    fill(request);
    db[method](request);
  });
}

async function types() {
  const [nulls, values] = (await run("SELECT * FROM every_type ORDER BY c0")).rows;
  assert.deepEqual(new Set(nulls), new Set([null]));
  assert.deepEqual(values.slice(0, 5), [true, 255, -32768, 2147483647, "-9223372036854775807"]);
  assert.equal(values[12], "hé日lo");
  assert.deepEqual(values[25], new Date("2031-03-09T01:05:01+05:30"));
  const moment = new Date("2031-03-09T07:05:01.500Z");
  for (const [type, value, options] of [
    [TYPES.Bit, false],
    [TYPES.BigInt, "9007199254740993"],
    [TYPES.Decimal, -12.75, { precision: 9, scale: 2 }],
    [TYPES.Money, 12.5],
    [TYPES.VarChar, "é日"],
    [TYPES.NVarChar, "😀".repeat(5000)],
    [TYPES.VarBinary, Buffer.from([0, 255])],
    [TYPES.UniqueIdentifier, values[19]],
    [TYPES.DateTime, moment],
    [TYPES.DateTime2, moment],
    [TYPES.DateTimeOffset, moment],
    [TYPES.Int, null],
  ]) {
    const found = await run("SELECT @p", (request) => request.addParameter("p", type, value, options));
    assert.deepEqual(found.rows, [[value]]);
  }
}

async function procedures() {
  await run("CREATE PROCEDURE halve @n int, @half float OUTPUT AS SET @half = @n / 2.0", undefined, "execSqlBatch");
  const fill = (request) => {
    request.addParameter("n", TYPES.Int, 5);
    request.addOutputParameter("half", TYPES.Float);
  };
  assert.deepEqual((await run("halve", fill, "callProcedure")).outputs, { half: 2.5 });
}

async function loadsAndTransactions() {
  await run("CREATE TABLE from_node (k int NOT NULL, s nvarchar(9))");
  const loaded = await new Promise((resolve, reject) => {
    const load = db.newBulkLoad("from_node", (error, count) => (error ? reject(error) : resolve(count)));
    load.addColumn("k", TYPES.Int, { nullable: false });
    load.addColumn("s", TYPES.NVarChar, { length: 9, nullable: true });
    db.execBulkLoad(load, Array.from({ length: 3000 }, (_, k) => ({ k, s: k % 2 ? "é" : null })));
  });
  assert.equal(loaded, 3000);
  await step("beginTransaction");
  assert.equal((await run("DELETE from_node WHERE s IS NULL")).count, 1500);
  await step("rollbackTransaction");
  assert.deepEqual((await run("SELECT COUNT(*), COUNT(s) FROM from_node")).rows, [[3000, 1500]]);
}

async function failures() {
  await assert.rejects(run("SELECT 1 / 0"), { number: 8134 });
  const endless = "DECLARE @n bigint = 0; WHILE @n >= 0 SET @n += 1";
  await assert.rejects(run(endless, (request) => request.setTimeout(200)), { code: "ETIMEOUT" });
  await step("reset");
  assert.deepEqual((await run("SELECT 1")).rows, [[1]]);
}

step("connect").then(types).then(procedures).then(loadsAndTransactions).then(failures).finally(() => db.close());
