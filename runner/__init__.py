"""Runs an exercise's code, and reports what happened. It imports nothing of the site.

In a learner's browser it runs on Pyodide (browser). For `parley prove` it runs in a confined
process (__main__). Either takes a job from playground.exercises.jobs, and gives a report for
playground.exercises.reports. Only client, network, hosting and wire need the MCP SDK's packages.
"""
