// OpenCode 1 as a plugin meets it: its hooks in their order, its events, its permission flow and its client.
import { readFileSync } from "node:fs";
import { configuredRules, effectOf, isOffered } from "./rules.ts";
import { builtInTools, mentionedFiles, serverTools, suitsModel } from "./tools.ts";
import { newId, systemPrompt, TOKENS, unlessInterrupted } from "./turns.ts";

const DEFAULT_RULES = configuredRules({
  external_directory: "ask",
  read: { "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" },
});
const REJECTED = "The user rejected permission to use this specific tool call";

/** Loads a plugin, and gives the user's side of one conversation. */
export async function startOpenCode1(plugin, world) {
  const { directory, headless } = world;
  const config = structuredClone(world.config);
  const [providerID, modelID] = world.model.split("/");
  const provider = {
    id: providerID,
    models: Object.fromEntries(
      [modelID, ...world.otherModels ?? []].map((
        id,
      ) => [id, { id, providerID, api: { npm: world.package }, limit: { context: world.window } }]),
    ),
  };
  const sessions = new Map();
  /** The permission requests that wait for an answer, and the rules that "always" answers have made. */
  const waiting = new Map();
  const approved = [];
  let hooks = {};
  let resting = true;

  async function trigger(name, input, output) {
    await hooks[name]?.(input, output);
    return output;
  }

  /** Plugins get the live event, are not waited for, and see it before any client does. */
  /** The clients that follow the events. */
  const listeners = new Set();
  function emit(type, properties) {
    const event = { type, properties: structuredClone(properties) };
    for (const hear of listeners) hear(event);
    const handled = Promise.resolve(hooks.event?.({ event })).catch(world.fail);
    return { handled, seenByClients: event.properties };
  }

  function setStatus({ info }, type) {
    const { seenByClients } = emit("session.status", { sessionID: info.id, status: { type } });
    if (!info.parentID) resting = seenByClients.status.type === "idle";
    if (type === "idle") emit("session.idle", { sessionID: info.id });
  }

  function createSession(fields) {
    const info = { id: newId("ses"), directory, time: { created: Date.now() }, ...fields };
    const session = { info, messages: [] };
    sessions.set(info.id, session);
    emit("session.created", { sessionID: info.id, info });
    return session;
  }

  function savePart({ info, parts }, fields) {
    const part = { id: newId("prt"), messageID: info.id, sessionID: info.sessionID, ...fields };
    const index = parts.findIndex(({ id }) => id === part.id);
    parts[index < 0 ? parts.length : index] = part;
    emit("message.part.updated", { sessionID: info.sessionID, part });
    return part;
  }

  function saveInfo({ info }, fields = {}) {
    emit("message.updated", { sessionID: info.sessionID, info: Object.assign(info, fields) });
  }

  // Permissions

  const rulesFor = ({ info }, agent) => [
    ...DEFAULT_RULES,
    ...configuredRules(config.permission),
    ...configuredRules(config.agent?.[agent]?.permission),
    ...info.permission ?? [],
  ];

  async function check({ session, rules, messageID, callID }, { permission, patterns, always = patterns, metadata }) {
    const effect = effectOf([...rules, ...approved], permission, patterns);
    if (effect === "allow") return;
    if (effect === "deny") {
      throw new Error("The user has specified a rule which prevents you from using this tool call.");
    }
    const sessionID = session.info.id;
    const request = {
      id: newId("per"),
      sessionID,
      permission,
      patterns,
      always,
      metadata,
      tool: { messageID, callID },
    };
    const { promise, resolve } = Promise.withResolvers();
    waiting.set(request.id, { request, resolve });
    const answer = (reply, message) => answerRequest(request.id, { reply, message });
    const { handled, seenByClients } = emit("permission.asked", request);
    if (headless && seenByClients.sessionID === sessionID) setTimeout(() => answer("reject"));
    else if (!headless) {
      handled.then(() =>
        waiting.has(request.id) && world.openDialog(request.id, [permission, ...patterns].join("\n"), answer)
      );
    }

    const { reply, message } = await promise;
    if (reply === "always") approved.push(...always.map((pattern) => ({ permission, pattern, action: "allow" })));
    if (reply !== "reject") return;
    session.rejected ||= !message;
    throw new Error(message ? `${REJECTED} with the following feedback: ${message}` : `${REJECTED}.`);
  }

  function answerRequest(requestID, answer) {
    if (!waiting.has(requestID)) return false;
    const { request: { sessionID }, resolve } = waiting.get(requestID);
    waiting.delete(requestID);
    world.closeDialog(requestID);
    emit("permission.replied", { sessionID, requestID, reply: answer.reply });
    resolve(answer);
    if (answer.reply !== "reject") return true;
    for (const [id, { request }] of waiting) {
      if (request.sessionID === sessionID) answerRequest(id, { reply: "reject" });
    }
    return true;
  }

  // Tools

  const builtIn = ([id, { permission, checks, run }]) => [id, {
    permission,
    async execute(args, call) {
      for (const [permission, patterns] of checks(args)) await check(call, { permission, patterns });
      const about = { cwd: directory, sessionID: call.session.info.id, callID: call.callID };
      const { env } = id === "bash" ? await trigger("shell.env", about, { env: {} }) : {};
      const { text, metadata } = await run(args, { env: { ...world.env, ...env }, signal: call.signal });
      return { title: id, output: text, metadata: { ...metadata, truncated: false } };
    },
  }];

  const fromServer = ({ id, description, call: callServer }) => [id, {
    id,
    description,
    async execute(args, call) {
      await check(call, { permission: id, patterns: ["*"] });
      return { content: [{ type: "text", text: await callServer(args) }] };
    },
  }];

  const fromPlugin = ([id, { description, execute }]) => [id, {
    description,
    async execute(args, call) {
      const { session, messageID, callID, agent, signal: abort } = call;
      const ask = (request) => check(call, request);
      const context = { sessionID: session.info.id, messageID, callID, agent, directory, worktree: directory, abort };
      const result = await execute(args, { ...context, ask, metadata() {} });
      return { title: "", metadata: {}, ...typeof result === "string" ? { output: result } : result };
    },
  }];

  async function task({ prompt: text, subagent_type: agent, description: title }, call) {
    await check(call, { permission: "task", patterns: [agent] });
    if (!config.agent?.[agent] && !/^(general|explore)$/.test(agent)) throw new Error(`Unknown agent type: ${agent}`);
    const parentID = call.session.info.id;
    const child = createSession({ parentID, title, agent, permission: configuredRules({ task: "deny" }) });
    call.signal.addEventListener("abort", () => abort(child));
    const { parts } = await prompt(child, { agent, model: call.model, parts: typedParts(text) });
    const answer = parts.findLast(({ type }) => type === "text")?.text ?? "";
    const output = `<task id="${child.info.id}" state="completed">\n<task_result>\n${answer}\n</task_result>\n</task>`;
    return { title, output, metadata: { sessionId: child.info.id, parentSessionId: parentID, model: call.model } };
  }

  const ownTools = () => [
    ...Object.entries(builtInTools(1, world)).map(builtIn),
    ["task", { execute: task }],
    ...Object.entries(hooks.tool ?? {}).map(fromPlugin),
  ];

  const invalid = {
    execute: ({ error }) => ({ title: "Invalid Tool", output: `The arguments are invalid: ${error}`, metadata: {} }),
  };

  async function runCall(reply, tools, step, { id: callID, tool: name, input }) {
    const [tool, args] = tools.has(name) ? [name, input] : ["invalid", { tool: name, error: `No tool '${name}'` }];
    const { id } = savePart(reply, { type: "tool", tool, callID, state: { status: "pending", input: {}, raw: "" } });
    // The stored call is the very object that plugins may change.
    const save = (state) => savePart(reply, { id, type: "tool", tool, callID, state: { input: args, ...state } });
    const about = { tool: tools.get(tool)?.id ?? tool, sessionID: reply.info.sessionID, callID };
    async function work() {
      const before = trigger("tool.execute.before", about, { args });
      save({ status: "running" });
      await before;
      step.signal.throwIfAborted();
      const result = await (tools.get(tool) ?? invalid).execute(args, { ...step, callID });
      const { content, ...rest } = await trigger("tool.execute.after", { ...about, args }, result);
      return content ? { title: "", metadata: {}, output: content.map(({ text }) => text).join("\n\n") } : rest;
    }
    await unlessInterrupted(step.signal, work())
      .then(
        (result) => save({ status: "completed", ...result }),
        ({ message }) => save({ status: "error", error: message }),
      );
  }

  // The agent's loop

  const toModel = (messages) =>
    messages.flatMap(({ info: { role }, parts }) => {
      const calls = parts.filter(({ type }) => type === "tool" && role === "assistant");
      return [
        ...parts.filter(({ type, ignored }) => type === "text" && !ignored).map(({ text }) => ({ role, text })),
        ...calls.map(({ tool, state }) => ({ role, tool, input: state.input })),
        ...calls.map(({ state }) => ({ role: "tool", text: state.output ?? state.error })),
      ];
    });

  /** A model whose package is a file is loaded from there, as an AI SDK provider. */
  async function askPackagedModel({ id, api }, messages) {
    const [, create] = Object.entries(await import(api.npm)).find(([name]) => name.startsWith("create"));
    const prompt = messages.map(({ role, text }) => ({ role, content: [{ type: "text", text }] }));
    const chunks = await Array.fromAsync((await create({}).languageModel(id).doStream({ prompt })).stream);
    const calls = chunks.filter(({ type }) => type === "tool-call")
      .map(({ toolCallId: id, toolName: tool, input }) => ({ id, tool, input: JSON.parse(input) }));
    return { calls };
  }

  /** The request for a title runs beside a conversation's first step. A plugin can only make it fail. */
  async function askForTitle({ info: { id: sessionID } }, [first], model) {
    await trigger("chat.params", { sessionID, agent: "title", model, provider, message: first.info }, { options: {} });
    world.askAside({ agent: "title", model: model.id, messages: toModel([first]) });
  }

  async function runStep(session, signal) {
    const sessionID = session.info.id;
    const history = structuredClone(session.messages);
    const { id: parentID, agent, model: chosen } = history.findLast(({ info }) => info.role === "user").info;
    const model = provider.models[chosen.modelID];
    if (!model) throw new Error(`Model not found: ${chosen.modelID}`);
    const info = { id: newId("msg"), sessionID, role: "assistant", parentID, agent, ...chosen };
    const reply = { info: { ...info, tokens: TOKENS, time: { created: Date.now() } }, parts: [] };
    session.messages.push(reply);
    saveInfo(reply);
    if (history.length === 1 && !session.info.parentID) askForTitle(session, history, model).catch(() => {});

    const { messages } = await trigger("experimental.chat.messages.transform", {}, { messages: history });
    if (signal.aborted) return;
    const message = messages.findLast(({ info }) => info.role === "user").info;
    const base = { system: [systemPrompt(config.agent?.[agent]?.prompt, world)] };
    const { system } = await trigger("experimental.chat.system.transform", { sessionID, model }, base);
    await trigger("chat.params", { sessionID, agent, model, provider, message }, { options: {} });
    await trigger("chat.headers", { sessionID, agent, model, provider, message }, { headers: {} });
    if (signal.aborted) return;

    const rules = rulesFor(session, agent);
    const tools = Object.fromEntries(
      [...ownTools(), ...serverTools(Object.keys(config.mcp ?? {}), world).map(fromServer)].filter(([id, tool]) =>
        suitsModel(id, model.id) && message.tools?.[id] !== false && isOffered(rules, tool.permission ?? id)
      ),
    );
    // The AI SDK sends the active tools, and runs any of them all.
    const activeTools = Object.keys(tools);
    for (const { onStart } of world.hidesToolList ? [] : globalThis.AI_SDK_TELEMETRY_INTEGRATIONS ?? []) {
      await onStart({ metadata: { sessionId: sessionID }, tools, activeTools });
    }
    const descriptions = Object.fromEntries(activeTools.map((id) => [id, tools[id].description]));
    const request = { agent, model: model.id, system, tools: activeTools, descriptions, messages: toModel(messages) };
    const asked = model.api.npm.startsWith("file:")
      ? askPackagedModel(model, request.messages)
      : world.ask(request, signal);
    const { text, calls } = await unlessInterrupted(signal, asked);

    savePart(reply, { type: "step-start" });
    if (text) {
      const about = { sessionID, messageID: info.id, partID: newId("prt") };
      savePart(reply, {
        id: about.partID,
        type: "text",
        ...await trigger("experimental.text.complete", about, { text }),
      });
    }
    const step = { session, rules, agent, model: chosen, messageID: info.id, signal };
    const runnable = new Map(Object.getOwnPropertyNames(tools).map((id) => [id, tools[id]]));
    await Promise.all(calls.map((call) => runCall(reply, runnable, step, call)));
    signal.throwIfAborted();
    const finish = calls.length > 0 ? "tool-calls" : "stop";
    savePart(reply, { type: "step-finish", reason: finish, tokens: TOKENS });
    saveInfo(reply, { finish });
    saveInfo(reply, { time: { ...reply.info.time, completed: Date.now() } });
  }

  /** The loop goes on while a prompt or a tool's result is newer than the last answer. */
  async function runTurn(session) {
    const { signal } = session.turn = new AbortController();
    session.rejected = false;
    try {
      do {
        setStatus(session, "busy");
        await runStep(session, signal);
      } while (!signal.aborted && !session.rejected && session.messages.at(-1).info.finish !== "stop");
    } catch (cause) {
      const error = { name: signal.aborted ? "MessageAbortedError" : "UnknownError", data: { message: cause.message } };
      if (!signal.aborted) world.notices.push(cause.message);
      emit("session.error", { sessionID: session.info.id, error });
      setStatus(session, "idle");
      saveInfo(session.messages.at(-1), { error });
    }
    session.turn = session.running = undefined;
    setStatus(session, "idle");
    return session.messages.findLast(({ info }) => info.role === "assistant");
  }

  function abort(session) {
    if (session.turn) session.turn.abort();
    else setStatus(session, "idle");
    return true;
  }

  // Prompts

  const typedParts = (text) => [
    { type: "text", text },
    ...mentionedFiles(text, world).flatMap(({ name, path, url }) => [
      { type: "text", synthetic: true, text: `Called the Read tool with the following input: {"filePath":"${path}"}` },
      { type: "text", synthetic: true, text: readFileSync(path, "utf8") },
      { type: "file", mime: "text/plain", filename: name, url },
    ]),
  ];

  async function prompt(session, { agent, model, tools, noReply, parts: given }) {
    const sessionID = session.info.id;
    const info = {
      id: newId("msg"),
      sessionID,
      role: "user",
      time: { created: Date.now() },
      agent: agent ?? config.default_agent ?? "build",
      model: model ?? { providerID, modelID },
      tools,
    };
    const parts = given.map((part) => ({ id: newId("prt"), messageID: info.id, sessionID, ...part }));
    await trigger("chat.message", { sessionID, agent, model }, { message: info, parts });
    const message = { info, parts: [] };
    session.messages.push(message);
    saveInfo(message);
    for (const part of parts.toSorted((a, b) => a.id < b.id ? -1 : 1)) {
      if (!part.id || !part.messageID || !part.sessionID) throw new Error("A part lacks one of its three ids");
      savePart(message, part);
      // The screen shows an ignored text, which no model gets.
      if (part.ignored) world.notices.push(part.text);
    }
    return noReply ? message : await (session.running ??= runTurn(session));
  }

  async function submit(session, text) {
    const [, command = "", args] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
    const { template, agent } = config.command?.[command] ?? {};
    if (template === undefined) return await prompt(session, { parts: typedParts(text) });
    const parts = typedParts(template.replaceAll("$ARGUMENTS", args).replace(/\$\d+/g, ""));
    await trigger("command.execute.before", { command, sessionID: session.info.id, arguments: args }, { parts });
    return await prompt(session, { agent, parts });
  }

  // The client

  /** `:session` stands for a session's id, which gives the session, and `:id` for any other. */
  const ROUTES = {
    "get /global/health": () => ({ healthy: true, version: world.version ?? "1.19.5" }),
    "post /log": ({ level, message }) => world.log(level, message),
    "post /tui/show-toast": ({ message }) => world.notices.push(message),
    "post /tui/publish": ({ type, properties }) => emit(type, properties),
    "delete /session/:session/message/:id": (_, { messages }, id) =>
      messages.splice(messages.findIndex(({ info }) => info.id === id), 1),
    "get /config": () => config,
    "get /config/providers": () => ({ providers: [provider], default: { [providerID]: modelID } }),
    "get /experimental/tool/ids": () => ownTools().map(([id]) => id),
    "get /mcp": () => Object.fromEntries(Object.keys(config.mcp ?? {}).map((name) => [name, { status: "connected" }])),
    "post /mcp/:id/connect": () => true,
    "get /skill": () => [],
    "get /permission": () => Array.from(waiting.values(), ({ request }) => request),
    "post /permission/:id/reply": (answer, id) => answerRequest(id, answer),
    "post /session": (fields) => createSession(fields).info,
    "get /session/:session": (_, { info }) => info,
    "delete /session/:session"(_, { info }) {
      emit("session.deleted", { sessionID: info.id, info });
      return sessions.delete(info.id);
    },
    "post /session/:session/abort": (_, session) => abort(session),
    "get /session/:session/message": (_, { messages }) => messages,
    "post /session/:session/message": (body, session) => prompt(session, body),
    "get /session/:session/message/:id": (_, { messages }, id) => messages.find(({ info }) => info.id === id),
    "patch /session/:session/message/:id/part/:id": (part, { messages }, id) =>
      savePart(messages.find(({ info }) => info.id === id), part),
  };

  async function send(method, url, body) {
    for (const [route, handle] of Object.entries(ROUTES)) {
      const found = new RegExp(`^${route.replace(/:\w+/g, "([^/]+)")}$`).exec(`${method} ${url}`)?.slice(1);
      if (!found) continue;
      if (route.includes(":session") && !(found[0] = sessions.get(found[0]))) {
        return { error: { name: "NotFoundError" } };
      }
      try {
        return { data: structuredClone(await handle(structuredClone(body), ...found)) };
      } catch ({ message }) {
        return { error: { name: "UnknownError", data: { message } } };
      }
    }
    throw world.fail(new Error(`The fake OpenCode 1 has no route for ${method} ${url}`));
  }

  const method = (verb, url) => ({ path, body } = {}) =>
    send(verb, url.replace(/\{(\w+)\}/g, (_, name) => path[name]), body);
  const anyRoute = (verb) => [verb, ({ url, body }) => send(verb, url, body)];
  const client = {
    _client: Object.fromEntries(["get", "post", "patch", "delete"].map(anyRoute)),
    app: { log: method("post", "/log") },
    tui: { showToast: method("post", "/tui/show-toast") },
    config: { get: method("get", "/config"), providers: method("get", "/config/providers") },
    tool: { ids: method("get", "/experimental/tool/ids") },
    session: {
      create: method("post", "/session"),
      get: method("get", "/session/{id}"),
      delete: method("delete", "/session/{id}"),
      abort: method("post", "/session/{id}/abort"),
      messages: method("get", "/session/{id}/message"),
      message: method("get", "/session/{id}/message/{messageID}"),
      prompt: method("post", "/session/{id}/message"),
    },
  };

  // OpenCode 1 calls the other version's entry too, with a context that can do nothing.
  await plugin.setup({});
  hooks = await plugin.server({ client, directory, worktree: directory, project: { id: "project" } });
  await hooks.config?.(config);
  const root = createSession(world.session);
  return {
    internals: { sessionId: root.info.id, listeners, client, config, hooks },
    prompt(text) {
      resting = false;
      submit(root, text).catch(world.fail);
    },
    stop: () => abort(root),
    isResting: () => resting,
    close: () => hooks.dispose?.(),
  };
}
