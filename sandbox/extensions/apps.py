"""`io.modelcontextprotocol/ui`: a chart that the host shows, and the tool that it calls back."""

from pathlib import Path
from typing import Literal

from mcp.server.apps import Apps, ResourceCsp, client_supports_apps
from mcp.server.mcpserver import Context
from mcp_types import CallToolResult, TextContent

CHART = "ui://sandbox/chart.html"
Quarter = Literal["Q1", "Q2", "Q3", "Q4"]
LOANS = {
    "Q1": {"Jan": 120, "Feb": 95, "Mar": 140},
    "Q2": {"Apr": 110, "May": 85, "Jun": 60},
    "Q3": {"Jul": 45, "Aug": 70, "Sep": 150},
    "Q4": {"Oct": 135, "Nov": 130, "Dec": 100},
}

charts = Apps()
charts.add_html_resource(
    CHART,
    Path(__file__).with_name("chart.html").read_text(encoding="utf-8"),
    name="chart",
    description="A bar chart with a button for each quarter.",
    csp=ResourceCsp(connect_domains=[], resource_domains=[]),
    prefers_border=True,
)


@charts.tool(resource_uri=CHART)
async def show_chart(ctx: Context, quarter: Quarter = "Q1") -> CallToolResult:
    """Show made-up library loans: as a chart in a host that has MCP Apps, and always as text."""
    result = await chart_data(quarter)
    if charts.identifier in ctx.mcp_server.extensions and client_supports_apps(ctx):
        result.meta = {"ui": {"resourceUri": CHART}}
    return result


@charts.tool(resource_uri=CHART, visibility=["app"])
async def chart_data(quarter: Quarter = "Q1") -> CallToolResult:
    """Give the chart one quarter's figures. Meant for the app, not for the model."""
    title, loans = f"Books lent in {quarter}", LOANS[quarter]
    figures = ", ".join(f"{month} {books}" for month, books in loans.items())
    return CallToolResult(
        content=[TextContent(text=f"{title}: {figures}.")],
        structured_content={
            "quarter": quarter,
            "title": title,
            "labels": list(loans),
            "values": list(loans.values()),
        },
    )
