title: Building with MCP
access: public
pass_mark: 70
