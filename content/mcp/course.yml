title: Model Context Protocol
language: en
cover: cover.svg
access: public
pass_mark: 70
topics:
  MCP Fundamentals: 16
  Architecture and Components: 14
  Interactions and Execution: 26
  Security and Governance: 24
  Use Cases and Ecosystem: 20
