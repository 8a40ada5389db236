title: Building with MCP
language: en
cover: cover.svg
access: public
pass_mark: 70
