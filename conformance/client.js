// The official TypeScript client, with its Tasks extension, against the URL given.
import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";

async function connect(options) {
  const client = new Client({ name: "parley-conformance", version: "1.0.0" }, options);
  await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2])));
  return client;
}

const tasks = new TasksClientExtension();
const modern = await connect({
  versionNegotiation: { mode: { pin: "2026-07-28" } },
  capabilities: { elicitation: { form: {} } },
  extensions: [tasks],
});

const { task } = await tasks.callTool({ name: "run_import", arguments: { confirm: true } });
const done = await tasks.waitFor(task.taskId, {
  async onUpdate({ status }) {
    const confirm = { action: "accept", content: { overwrite: false } };
    if (status === "input_required") await tasks.update(task.taskId, { confirm });
  },
});
assert.equal(done.result.content[0].text, "Imported 100 rows.");

const slow = await tasks.callTool({ name: "run_import", arguments: { seconds: 60 } });
await tasks.cancel(slow.task.taskId);
assert.equal((await tasks.waitFor(slow.task.taskId)).status, "cancelled");

// With no options, this client speaks 2025-11-25.
for (const client of [modern, await connect()]) {
  const sum = await client.callTool({ name: "add", arguments: { a: 20, b: 22 } });
  assert.deepEqual(sum.structuredContent, { result: 42 });
  await client.close();
}
