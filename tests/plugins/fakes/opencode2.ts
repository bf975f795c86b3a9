// OpenCode 2 as a plugin meets it: its hooks in their order, its events, its permission flow and its context.
import { EventEmitter, on } from "node:events";
import { readFileSync } from "node:fs";
import { configuredRules, effectOf, isOffered } from "./rules.ts";
import { builtInTools, mentionedFiles, serverTools, suitsModel } from "./tools.ts";
import { newId, systemPrompt, TOKENS, unlessInterrupted } from "./turns.ts";

const AsyncFunction = (async () => {}).constructor;
const RENAMED = { bash: "shell", task: "subagent" };

/** A failure that `execute.after` hears of. `_tag` tells a refusal from a tool's own failure. */
const refusal = (_tag, message) => Object.assign(new Error(message), { error: { _tag } });
const blocksOf = (content = []) => typeof content === "string" ? [{ type: "text", text: content }] : content;
const joined = (content) => blocksOf(content).map(({ text }) => text).join("\n");

/** Loads a plugin, and gives the user's side of one conversation. */
export async function startOpenCode2(plugin, world) {
  const { directory, config, headless } = world;
  const [providerID, modelId] = world.model.split("/");
  const defaultModel = { providerID, id: modelId };
  const sessions = new Map();
  const hooks = [];
  const bus = new EventEmitter();
  const storage = new Map();
  /** The permission requests that wait for an answer, and the rules that "always" answers have made. */
  const waiting = new Map();
  const approved = [];
  let submitting = 0;

  async function trigger(name, event) {
    for (const hook of hooks) if (hook.name === name) await hook.callback(event);
    return event;
  }

  /** Events are not waited for, and may trail the next hook. */
  const emit = (type, data) => bus.emit("event", structuredClone({ id: newId("evt"), type, data }));

  function createSession(fields) {
    const info = { id: newId("ses"), location: { directory }, ...fields };
    sessions.set(info.id, { info, messages: [], inbox: [] });
    emit("session.created", { sessionID: info.id });
    return sessions.get(info.id);
  }

  // What plugins register. Every transform is replayed each time the list is needed.

  const transforms = { agent: [], command: [], skill: [], mcp: [], tool: [] };
  const newAgent = (id, mode = "primary") => ({ id, name: id, mode, permissions: [] });
  let defaultAgent = "build";

  function build(domain, items, editorFor) {
    const all = new Map(items);
    const editor = {
      list: () => [...all.values()],
      get: (id) => all.get(id),
      add: (item) => void all.set(item.id ?? item.name, { id: item.name, ...item }),
      update: (id, change) => void (all.has(id) && change(all.get(id))),
      remove: (id) => void all.delete(id),
      ...editorFor?.(all),
    };
    for (const transform of transforms[domain]) transform(editor);
    return all;
  }

  const agents = () =>
    build(
      "agent",
      [newAgent("build"), newAgent("plan"), newAgent("general", "subagent")].map((agent) => [agent.id, agent]),
      (all) => ({
        update: (id, change) => void change(all.set(id, all.get(id) ?? newAgent(id)).get(id)),
        default: (id) => void (defaultAgent = id),
      }),
    );
  const servers = () =>
    build(
      "mcp",
      Object.entries(config.mcp ?? {}),
      (all) => ({ list: () => [...all], set: (...entry) => void all.set(...entry) }),
    );

  // Permissions

  const asRule = ({ action, resource, effect }) => ({ permission: action, pattern: resource, action: effect });
  const rulesFor = ({ info }, agent) => [
    ...agents().get(agent)?.permissions.map(asRule) ?? [],
    ...configuredRules(config.permission).map((rule) => ({
      ...rule,
      permission: RENAMED[rule.permission] ?? rule.permission,
    })),
    ...info.permissions?.map(asRule) ?? [],
  ];

  async function assertAllowed(input) {
    const { sessionID, agent, action, resources, source, save = resources } = input;
    if (Object.values(input).includes(undefined)) throw new Error("A field is there, but undefined");
    const session = sessions.get(sessionID);
    const rules = rulesFor(session, agent);
    // A deny rule ends the check before any hook.
    if (effectOf(rules, action, resources) === "deny") {
      throw refusal("Permission.BlockedError", `Permission denied: ${action}`);
    }
    const asked = { sessionID, agent, action, resources, source };
    const { effect, message } = await trigger("evaluate", {
      ...asked,
      effect: effectOf([...rules, ...approved], action, resources),
    });
    if (effect === "allow") return;
    if (effect === "deny") throw refusal("Permission.BlockedError", message ?? `Permission denied: ${action}`);

    const request = { id: newId("per"), ...asked };
    const { promise, resolve } = Promise.withResolvers();
    waiting.set(request.id, { request, resolve });
    const answer = (decision, message) => answerRequest({ requestID: request.id, decision, message });
    emit("permission.asked", request);
    if (headless) world.printed.push(`permission requested: ${action}`);
    if (headless) answer("reject", "Nobody is present to give permission.");
    else world.openDialog(request.id, [action, ...resources].join("\n"), answer);

    const { decision, message: feedback } = await promise;
    if (decision === "always") {
      approved.push(...save.map((resource) => asRule({ action, resource, effect: "allow" })));
    }
    if (decision !== "reject") return;
    throw feedback ? refusal("Permission.CorrectedError", feedback) : Object.assign(new Error(""), { endsTurn: true });
  }

  function answerRequest({ requestID, ...answer }) {
    const { request: { sessionID }, resolve } = waiting.get(requestID);
    waiting.delete(requestID);
    world.closeDialog(requestID);
    emit("permission.replied", { sessionID, requestID, reply: answer.decision });
    resolve(answer);
  }

  const check = ({ sessionID, agent, messageID, id }, action, resources) =>
    assertAllowed({ sessionID, agent, action, resources, source: { type: "tool", messageID, id } });

  // Tools

  const builtIn = ([id, { permission, checks, run }]) => ({
    id,
    permission,
    async execute(input, call) {
      const shell = {
        command: input.command,
        cwd: input.workdir ?? directory,
        shell: world.shell ?? "bash",
        env: { ...world.env },
      };
      const { env } = id === "shell" ? await trigger("create.before", shell) : {};
      for (const [action, resources] of checks(input)) await check(call, action, resources);
      const { text, output } = await run(input, { env, signal: call.signal });
      return { output, content: blocksOf(text), metadata: {} };
    },
  });

  const fromServer = ({ call: callServer, ...tool }, configured) => ({
    ...tool,
    onlyInScripts: configured.get(tool.server).codemode !== false,
    async execute(input, call) {
      await check(call, tool.id, ["*"]);
      const output = await callServer(input);
      return { output, content: blocksOf(output) };
    },
  });

  async function skill({ id }, call) {
    await check(call, "skill", [id]);
    const output = build("skill", []).get(id)?.content;
    if (output === undefined) throw new Error(`Unable to load skill ${id}`);
    return { output: { name: id, output }, content: blocksOf(output) };
  }

  async function subagent({ agent, prompt: text, description: title }, call) {
    await check(call, "subagent", [agent]);
    if (!agents().has(agent)) throw new Error(`Unknown agent: ${agent}`);
    const child = createSession({
      parentID: call.sessionID,
      agent,
      title,
      model: sessions.get(call.sessionID).info.model,
    });
    const sessionID = child.info.id;
    call.signal.addEventListener("abort", () => child.turn?.abort());
    await prompt({ sessionID, text: `You are a subagent spawned by another session.\n${text}` });
    await child.running;
    const output = joined(child.messages.findLast(({ type }) => type === "assistant")?.content);
    return { output: { sessionID, status: "completed", output }, content: blocksOf(output) };
  }

  /** The calls inside a script all get the script's id. Its own `fetch` fires no tool hook. */
  async function script({ code }, call) {
    const inner = {};
    for (const { id, server, name } of tools().values()) {
      if (server) (inner[server] ??= {})[name] = async (input) => (await runTool(id, input, call, tools())).output;
    }
    async function fetch(url) {
      await check(call, "webfetch", [url]);
      world.reached.push(url);
      return new Response(`The page at ${url}`);
    }
    const output = JSON.stringify(await new AsyncFunction("tools", "fetch", code)(inner, fetch)) ?? "";
    return { output: { output, toolCalls: [] }, content: blocksOf(output) };
  }

  function tools() {
    const configured = servers();
    const all = [
      ...Object.entries(builtInTools(2, world)).map(builtIn),
      ...Object.entries({ skill, subagent, execute: script }).map(([id, execute]) => ({ id, execute })),
      ...serverTools([...configured.keys()], world).map((tool) => fromServer(tool, configured)),
    ];
    return build("tool", all.map((tool) => [tool.id, tool]));
  }

  async function runTool(name, given, call, available) {
    const { signal, progress: _, ...about } = call;
    const { tool, input } = await trigger("execute.before", { ...about, tool: name, input: structuredClone(given) });
    signal.throwIfAborted();
    const ending = { ...about, tool: available.get(tool)?.id ?? tool, input };
    try {
      if (!available.has(tool)) throw new Error(`Unknown tool: ${tool}`);
      Object.assign(ending, { result: await available.get(tool).execute(input, call), status: "completed" });
    } catch (error) {
      if (error.endsTurn) throw error;
      Object.assign(ending, { error, status: "error" });
    }
    const { result, error } = await trigger("execute.after", ending);
    if (error) throw error;
    return result;
  }

  async function runCall(session, reply, available, step, { id, tool: name, input }) {
    const part = { type: "tool", id, name, state: { status: "running", input } };
    const about = { sessionID: step.sessionID, assistantMessageID: reply.id, id };
    reply.content.push(part);
    emit("session.tool.input.started", { ...about, name });
    emit("session.tool.called", { ...about, input, executed: false });
    try {
      const result = await unlessInterrupted(step.signal, runTool(name, input, { ...step, id }, available));
      part.state = { status: "completed", input, content: blocksOf(result.content ?? JSON.stringify(result.output)) };
      emit("session.tool.success", { ...about, content: part.state.content });
    } catch ({ message, endsTurn }) {
      part.state = { status: "error", input, error: { type: "tool.execution", message } };
      emit("session.tool.failed", { ...about, error: part.state.error });
      if (endsTurn) session.turn.abort("shutdown");
    }
  }

  // The agent's loop

  /** Stored messages as hooks get them in a request. */
  const toRequest = (messages) =>
    structuredClone(messages).flatMap(({ id, type, metadata, text, files = [], content }) => {
      if (type === "idle") return [];
      if (type !== "assistant") {
        return { id, role: "user", metadata, content: [text, ...files.map(({ data }) => data)].flatMap(blocksOf) };
      }
      const calls = content.filter((part) => part.type === "tool");
      const said = content.map(({ type, id, name, state, text }) =>
        type === "tool" ? { type: "tool-call", id, name, input: state.input } : { type, text }
      );
      const results = calls.map(({ id, name, state: { error, content } }) => (
        {
          role: "tool",
          content: [{
            type: "tool-result",
            id,
            name,
            result: { type: "text", value: error?.message ?? joined(content) },
          }],
        }
      ));
      return [{ id, role: "assistant", content: said }, ...results];
    });

  const toModel = (messages) =>
    messages.flatMap(({ role, content }) =>
      content.filter(({ text }) => text !== "").map(({ type, name: tool, input, text, result }) =>
        type === "tool-call" ? { role, tool, input } : { role, text: text ?? result.value }
      )
    );

  async function askForTitle({ info: { id: sessionID }, messages: stored }, model) {
    const { result, messages } = await trigger("title", { sessionID, model, system: [], messages: toRequest(stored) });
    if (result === undefined) world.askAside({ agent: "title", model: model.id, messages: toModel(messages) });
  }

  /** Gives whether the model has called tools. */
  async function runStep(session, signal) {
    const { id: sessionID, agent = defaultAgent, model = defaultModel, parentID } = session.info;
    const rules = rulesFor(session, agent);
    const all = tools();
    const offered = [...all.values()].filter(({ id, permission = id, onlyInScripts }) =>
      !onlyInScripts && suitsModel(id, model.id) && isOffered(rules, permission) && !(parentID && id === "subagent")
    );
    // A definition stands for its tool under whatever name a plugin gives it.
    const defined = new Map(
      offered.map((tool) => [{ description: tool.description ?? "", input: tool.input ?? {} }, tool]),
    );
    const context = await unlessInterrupted(
      signal,
      trigger("context", {
        sessionID,
        agent,
        model,
        system: blocksOf(systemPrompt(agents().get(agent)?.system, world)),
        messages: toRequest(session.messages),
        tools: Object.fromEntries(Array.from(defined, ([definition, { id }]) => [id, definition])),
      }).finally(() => {
        if (!parentID) session.titled ??= askForTitle(session, model).catch(world.fail);
      }),
    );
    signal.throwIfAborted();

    const ids = Object.keys(context.tools);
    const system = context.system.map(({ text }) => text);
    const descriptions = Object.fromEntries(ids.map((id) => [id, context.tools[id].description]));
    const request = { agent, model: model.id, system, tools: ids, descriptions, messages: toModel(context.messages) };
    const { text, calls } = await unlessInterrupted(signal, world.ask(request, signal));

    const reply = { id: newId("msg"), type: "assistant", time: { created: Date.now() }, agent, model, content: [] };
    const about = { sessionID, assistantMessageID: reply.id };
    session.messages.push(reply);
    emit("session.step.started", { ...about, agent, model });
    if (text) {
      reply.content.push({ type: "text", text });
      emit("session.text.ended", { ...about, ordinal: 0, text });
    }
    const available = new Map(ids.map((id) => [id, defined.get(context.tools[id]) ?? all.get(id)]));
    const step = { sessionID, agent, messageID: reply.id, signal, progress: () => Promise.resolve() };
    await Promise.all(calls.map((call) => runCall(session, reply, available, step, call)));
    signal.throwIfAborted();
    reply.tokens = TOKENS;
    emit("session.step.ended", { ...about, finish: calls.length > 0 ? "tool-calls" : "stop", tokens: TOKENS });
    return calls.length > 0;
  }

  /** Any message that arrives during a turn causes another request, whatever its `resume` says. */
  async function runTurn(session) {
    const sessionID = session.info.id;
    const { signal } = session.turn = new AbortController();
    let ending = ["succeeded", {}];
    emit("session.execution.started", { sessionID });
    try {
      for (let hasResults = false; hasResults || session.inbox.length > 0;) {
        session.messages.push(...session.inbox.splice(0));
        hasResults = await runStep(session, signal);
        if (hasResults || session.inbox.length > 0) continue;
        await unlessInterrupted(signal, trigger("experimental.idle", { sessionID, background: [] }));
      }
    } catch ({ message }) {
      if (!signal.aborted) world.notices.push(message);
      ending = signal.aborted
        ? ["interrupted", { reason: signal.reason === "shutdown" ? "shutdown" : "user" }]
        : ["failed", { error: { type: "unknown", message } }];
    }
    const [outcome, details] = ending;
    session.messages.push({ id: newId("msg"), type: "idle", time: { created: Date.now() }, outcome });
    session.turn = session.running = undefined;
    emit(`session.execution.${outcome}`, { sessionID, ...details });
  }

  // Prompts

  function enqueue(sessionID, message, resume = true) {
    const session = sessions.get(sessionID);
    session.inbox.push({ id: newId("msg"), time: { created: Date.now() }, ...message });
    emit("session.inbox.enqueued", { sessionID });
    if (resume) session.running ??= runTurn(session);
  }

  async function prompt({ sessionID, metadata: given, delivery = "steer", ...typed }) {
    const event = { sessionID, messageID: newId("msg"), prompt: typed, metadata: given, delivery };
    const { messageID: id, prompt: { text, files = [] }, metadata } = await trigger("prompt", event);
    const read = files.map((file) => ({ ...file, data: readFileSync(new URL(file.uri), "utf8") }));
    enqueue(sessionID, { id, type: "user", text, files: read, metadata });
  }

  function synthetic({ sessionID, resume, ...message }) {
    if (message.description && !message.text) world.notices.push(message.description);
    enqueue(sessionID, { type: "synthetic", ...message }, resume);
  }

  function submit({ info: { id: sessionID } }, text) {
    const files = mentionedFiles(text, world).map(({ name, url }) => ({ name, uri: url }));
    const [, name, args] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
    // `opencode run` sends a command as plain text.
    const command = !headless && build("command", []).get(name);
    const attached = headless ? { files } : { files, agents: [] };
    return command
      ? command.execute({ sessionID, prompt: { text: args, ...attached }, delivery: "steer" })
      : prompt({ sessionID, text, ...attached });
  }

  // The context

  /** Every method of the context gives a promise. */
  const promising = (methods) =>
    Object.fromEntries(
      Object.entries(methods).map(([name, method]) => [name, (...args) => Promise.try(method, ...args)]),
    );
  function register(list, item) {
    list.push(item);
    return { dispose: () => Promise.resolve(void list.splice(list.indexOf(item), 1)) };
  }
  const hook = (name, callback) => register(hooks, { name, callback });
  const registry = (domain, list, more) =>
    promising({ transform: (transform) => register(transforms[domain], transform), reload() {}, list, ...more });
  const dataOf = (items) => ({ data: [...items.values()] });
  const change = ({ sessionID, ...fields }) => void Object.assign(sessions.get(sessionID).info, fields);

  /** The plugin's channel, as a terminal UI reaches it. */
  const channel = { methods: {}, listeners: [] };
  const ctx = {
    app: { name: "opencode", version: world.version ?? "2.2.5", channel: "latest" },
    location: { directory, project: { id: "project", directory } },
    options: {},
    agent: registry(
      "agent",
      () => ({ data: [...agents().values()].sort((a, b) => (b.id === defaultAgent) - (a.id === defaultAgent)) }),
      { get: ({ agentID }) => ({ data: agents().get(agentID) }) },
    ),
    command: registry("command", () => dataOf(build("command", []))),
    skill: registry("skill", () => dataOf(build("skill", []))),
    mcp: registry(
      "mcp",
      () => ({ data: [...servers().keys()].map((name) => ({ name, status: { status: "connected" } })) }),
    ),
    tool: registry("tool", () => [...tools().values()], { hook }),
    rpc: promising({
      register(_, methods) {
        channel.methods = methods;
        return { events: promising({ emit: (_, data) => channel.listeners.forEach((hear) => hear({ data })) }) };
      },
    }),
    shell: promising({ hook }),
    model: promising({
      list: () => ({
        data: [modelId, ...world.otherModels ?? []].map((id) => ({
          providerID,
          id,
          cost: [],
          variants: [],
          package: world.package,
          limit: { context: world.window },
          enabled: true,
          status: "active",
          time: { released: 0 },
        })),
      }),
      default: () => ({ data: defaultModel }),
    }),
    permission: promising({
      hook,
      assert: assertAllowed,
      reply: answerRequest,
      list: ({ sessionID }) =>
        Array.from(waiting.values(), ({ request }) => request).filter((each) => each.sessionID === sessionID),
    }),
    session: promising({
      hook,
      prompt,
      synthetic,
      create: (fields) => structuredClone(createSession(fields).info),
      get: ({ sessionID }) => structuredClone(sessions.get(sessionID).info),
      context: ({ sessionID }) => structuredClone(sessions.get(sessionID).messages),
      wait: ({ sessionID }) => sessions.get(sessionID).running,
      interrupt: ({ sessionID }) => sessions.get(sessionID).turn?.abort(),
      remove: ({ sessionID }) => void (sessions.delete(sessionID) && emit("session.deleted", { sessionID })),
      update: change,
      switchAgent: change,
      switchModel: change,
    }),
    storage: promising({
      get: (key) => structuredClone(storage.get(key)),
      set: (key, value) => void storage.set(key, structuredClone(value)),
      remove: (key) => void storage.delete(key),
    }),
    event: {
      async *subscribe({ signal } = {}) {
        for await (const [event] of on(bus, "event", { signal })) yield event;
      },
    },
    experimental: {
      generate: {
        async text({ prompt: text, model = defaultModel }, { signal = new AbortController().signal } = {}) {
          const request = { model: model.id, messages: [{ role: "user", text }] };
          return { text: (await unlessInterrupted(signal, world.ask(request, signal))).text };
        },
      },
    },
  };

  const cleanUp = await plugin.setup(ctx);
  emit("plugin.updated", {});
  const root = createSession({});
  return {
    internals: { sessionId: root.info.id, channel, ctx },
    prompt(text) {
      submitting++;
      submit(root, text).catch(world.fail).finally(() => submitting--);
    },
    stop: () => root.turn?.abort(),
    isResting: () => submitting === 0 && !root.running,
    close: () => cleanUp?.(),
  };
}
