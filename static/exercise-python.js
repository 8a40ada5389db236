// The page's one Python. It lives in a worker inside a frame with no origin, and is made when
// it is first needed. Downloads happen here, where the browser's cache works.

const MAX_OUTPUT = 60_000;
const FRAME_PATIENCE = 15_000;
const words = document.getElementById("p-exercise-words").dataset;

export class Stopped extends Error {}
// What the code did, as opposed to what went wrong with the site.
export class Ended extends Error {}

async function get(address) {
  const response = await fetch(address).catch(() => null);
  if (response?.ok) return response;
  throw new Error(response?.status === 503 ? await response.text() : words.notDownloaded);
}

async function download(address, onBytes) {
  const counter = new TransformStream({
    transform(chunk, stream) {
      onBytes(chunk.length);
      stream.enqueue(chunk);
    },
  });
  const body = (await get(address)).body.pipeThrough(counter);
  return new Response(body).arrayBuffer().catch(() => Promise.reject(new Error(words.brokeOff)));
}

class Python {
  loaded = new Set();
  queue = Promise.resolve();
  onProgress = () => {};

  constructor(addresses) {
    this.addresses = addresses;
    this.ended = new Promise((_, reject) => (this.reject = reject));
    this.ended.catch(() => {});
    this.manifest = get(addresses.manifest).then((response) => response.json());
    this.port = this.openFrame();
    for (const step of [this.manifest, this.port]) step.catch((error) => this.end(error));
  }

  async openFrame() {
    this.frame = Object.assign(document.createElement("iframe"), { src: this.addresses.frame, hidden: true, title: "Python" });
    this.frame.setAttribute("sandbox", "allow-scripts");
    const opened = new Promise((resolve) => (this.frame.onload = resolve));
    document.body.append(this.frame);
    const [source] = await Promise.all([get(this.addresses.worker).then((response) => response.text()), opened]);
    const { port1, port2 } = new MessageChannel();
    this.frame.contentWindow.postMessage(source, "*", [port2]);
    // An error page in the frame would never answer.
    await new Promise((resolve, reject) => {
      port1.onmessage = resolve;
      setTimeout(reject, FRAME_PATIENCE, new Error(words.notStarted));
    });
    return port1;
  }

  end(reason) {
    if (current === this) current = null;
    this.port.then((port) => port.postMessage({ stop: true }), () => {});
    this.frame.remove();
    this.reject(reason);
  }

  // One thing at a time, and nothing once this Python has ended.
  inTurn(work) {
    const turn = Promise.race([this.ended, this.queue.then(work)]);
    this.queue = turn;
    turn.catch((error) => this.end(error));
    return turn;
  }

  // The worker runs code that anyone may have written, so its messages are only ever text.
  listen(port, Failure, onOutput) {
    let room = MAX_OUTPUT;
    return new Promise((resolve) => {
      port.onmessage = ({ data }) => {
        if (typeof data?.output === "string" && room > 0) {
          onOutput?.(data.output.slice(0, room));
          room -= data.output.length;
        } else if (data?.crash) this.end(new Failure(`${words.crashed} ${String(data.crash).slice(0, 500)}`));
        else if (data?.done) resolve(String(data.report));
      };
    });
  }

  load(imports) {
    return this.inTurn(async () => {
      const { bundles, sources } = await this.manifest;
      const wanted = Object.values(bundles).filter(({ modules }) => modules.some((name) => imports.includes(name)));
      const groups = [[bundles.python, bundles.stdlib], wanted].map((group) => group.filter(({ name }) => !this.loaded.has(name)));
      const missing = groups.flat();
      const total = missing.reduce((sum, { size }) => sum + size, 0);
      let bytes = 0;
      const fetchOne = ({ name }) => download(this.addresses.manifest + name, (count) => this.onProgress((bytes += count) / total));
      const downloads = groups.filter((group) => group.length).map((group) => Promise.all(group.map(fetchOne)));
      for (const each of downloads) each.catch((error) => this.end(error));
      // Python starts while the packages are still on their way.
      const port = await this.port;
      const done = this.listen(port, Error);
      for (const each of downloads) {
        const bundles = await each;
        port.postMessage({ bundles, sources }, bundles);
      }
      port.postMessage({ bundles: [] });
      await done;
      for (const { name } of missing) this.loaded.add(name);
    });
  }

  // Resolves to the report, as JSON.
  run(job, onOutput) {
    return this.inTurn(async () => {
      const late = new Ended(words.tooLong.replace("{}", job.seconds));
      const timer = setTimeout(() => this.end(late), job.seconds * 1000);
      const port = await this.port;
      port.postMessage({ bundles: [], job: JSON.stringify(job) });
      return this.listen(port, Ended, onOutput).finally(() => clearTimeout(timer));
    });
  }
}

let current = null;
export const python = (addresses) => (current ??= new Python(addresses));
export const stopPython = () => current?.end(new Stopped());
