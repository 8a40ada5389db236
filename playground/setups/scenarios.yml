# Each scenario has a title, a sentence on what to try, and the keys of a playground block.
Core:
  discover:
    title: Discover the server
    about: Ask which versions, capabilities and extensions the server has.
    method: server/discover
  list-tools:
    title: List the tools
    about: Read each tool's name, description and schemas.
    method: tools/list
  call-tool:
    title: Call a tool
    about: Open the messages to see all that one call carries.
    call: add
    arguments: {a: 2, b: 3}
  tool-error:
    title: A tool that fails
    about: The tool's failure is a result, not a protocol error. Change `b` to mend it.
    call: divide
    arguments: {a: 1, b: 0}
  read-resource:
    title: Read a resource
    about: Read by URI. Then try one that does not exist.
    read: demo://planets/mars
  get-prompt:
    title: Get a prompt
    about: The server fills its template with your arguments.
    prompt: explain
    arguments: {topic: tools, level: beginner}
  completion:
    title: Complete an argument
    about: Ask which planets start with a letter.
    method: completion/complete
    arguments:
      ref: {type: ref/resource, uri: "demo://planets/{name}"}
      argument: {name: name, value: m}
  elicitation:
    title: Answer the server's question
    about: The server ends the request with a form, and the client sends it again with your answer.
    call: book_room
    capabilities: {elicitation: {form: {}}}
  progress:
    title: Watch progress
    about: A progress token asks for notifications on the request's own stream.
    call: count
    arguments: {to: 5}
    meta: {progressToken: p1}
  listen:
    title: Listen for changes
    about: The clock changes every second, and each change arrives on one open stream.
    method: subscriptions/listen
    arguments: {notifications: {resourceSubscriptions: ["demo://clock"]}}
  caching:
    title: Read cache hints
    about: Compare `ttlMs` and `cacheScope` here with those of `demo://clock`.
    read: demo://welcome

Mistakes:
  missing-meta:
    title: No _meta
    about: Every request must say its version and capabilities. Add what the error asks for.
    body: {jsonrpc: "2.0", id: 1, method: tools/list, params: {}}
  header-mismatch:
    title: Header and body disagree
    about: The `Mcp-Name` header names one tool and the body another.
    call: add
    headers: {Mcp-Name: divide}
  unsupported-version:
    title: A version from the future
    about: The error lists the versions that would work.
    method: tools/list
    version: "2099-01-01"
    raw: true
  old-initialize:
    title: The old handshake
    about: Send `initialize` as a 2026-07-28 request.
    method: initialize
    raw: true
  unknown-tool:
    title: An unknown tool
    about: Naming a tool that is not there is a protocol error.
    call: subtract
  not-json:
    title: Broken JSON
    about: The server cannot even read this request's id.
    method: tools/list
    body: '{"jsonrpc": "2.0", "id": 1, "method": "tools/list",}'

Negotiation:
  negotiation:
    title: Both sides agree
    about: Send, then take Tasks away from either side and send again.
    call: build_report
    client: [io.modelcontextprotocol/tasks]
    server: [io.modelcontextprotocol/tasks]
  fallback:
    title: Fall back to core
    about: The server has Tasks, but this client does not declare it.
    call: build_report
    client: []
    server: [io.modelcontextprotocol/tasks]
  required-extension:
    title: A required extension
    about: This tool cannot run without Tasks. Read the error, then declare what it names.
    call: run_import
    client: []
    server: [io.modelcontextprotocol/tasks]
  not-offered:
    title: The server lacks it
    about: The client needs Tasks, and discovery shows that the server has none.
    call: build_report
    client: [io.modelcontextprotocol/tasks]
    client_requires: true
    server: []
  malformed-identifier:
    title: A malformed identifier
    about: The client declares `tasks`, with no prefix.
    call: build_report
    client: [tasks]
    server: [io.modelcontextprotocol/tasks]
  settings:
    title: Extension settings
    about: Change the language to `de` or `es`.
    call: greet
    client: {com.example/locale: {language: fr}}
    server: [com.example/locale]
  own-extension:
    title: Your own extension
    about: Give both sides any identifier and settings. Then make the server require it.
    call: use_extension
    client: {com.acme/tracing: {sample: true}}
    server: {com.acme/tracing: {level: 2}}
  breaking-change:
    title: A breaking change
    about: The server has moved to `-v2`, which is another extension altogether.
    call: use_extension
    client: [com.acme/tracing]
    server: [com.acme/tracing-v2]
    server_requires: true

Tasks:
  tasks:
    title: Poll a task
    about: The call returns a handle at once, and the client polls it to the end.
    call: run_import
    arguments: {seconds: 2}
    client: [io.modelcontextprotocol/tasks]
  task-input:
    title: A task that needs input
    about: The task waits until `tasks/update` brings your answer.
    call: run_import
    arguments: {confirm: true}
    client: [io.modelcontextprotocol/tasks]
    capabilities: {elicitation: {form: {}}}
  task-failure:
    title: A task that fails
    about: Then change the outcome to `tool_error`, and compare the status.
    call: run_import
    arguments: {outcome: protocol_error}
    client: [io.modelcontextprotocol/tasks]
  task-cancel:
    title: Cancel a task
    about: This import takes 30 seconds. Cancel it while it works.
    call: run_import
    arguments: {seconds: 30}
    client: [io.modelcontextprotocol/tasks]
  task-notifications:
    title: Listen to a task
    about: The server pushes each change, so the client need not poll.
    call: run_import
    client: [io.modelcontextprotocol/tasks]
    follow: listen

Apps and Skills:
  apps:
    title: Host an app
    about: Press a button in the chart, and watch its call travel through the host.
    call: show_chart
    client: [io.modelcontextprotocol/ui]
  skills:
    title: List the skills
    about: Each entry lists its files with their digests. The client declares nothing.
    method: skills/list
  skill-digest:
    title: Check a skill's digest
    about: Send, then let the server tamper with the file and send again.
    read: skill://release-notes/SKILL.md
    tamper: false

Authorization:
  no-token:
    title: No token
    about: The refusal says where to learn how to get one.
    call: whoami
    auth: none
  client-credentials:
    title: Client credentials
    about: From the 401 to an authorized call, with no person involved.
    call: whoami
    auth: client-credentials
    client: [io.modelcontextprotocol/oauth-client-credentials]
  enterprise-auth:
    title: Enterprise sign-in
    about: Three tokens, each for another audience. Then sign in as the intern or the contractor.
    call: whoami
    auth: enterprise
    client: [io.modelcontextprotocol/enterprise-managed-authorization]
  wrong-audience:
    title: Wrong audience
    about: The token is real, but it was issued for another server.
    call: whoami
    auth: client-credentials
    fault: wrong-audience
    client: [io.modelcontextprotocol/oauth-client-credentials]
  expired-token:
    title: Expired token
    about: Look at the token's `exp` claim.
    call: whoami
    auth: client-credentials
    fault: expired
    client: [io.modelcontextprotocol/oauth-client-credentials]
  missing-scope:
    title: Missing scope
    about: The token may discover the server, but not call its tools.
    call: whoami
    auth: client-credentials
    fault: missing-scope
    client: [io.modelcontextprotocol/oauth-client-credentials]

Versions:
  then-and-now:
    title: Then and now
    about: The same call with a handshake and a session, and without.
    call: add
    arguments: {a: 2, b: 3}
    version: both
