"""Exercises: code that a learner writes in a lesson, runs in their browser, and has judged here.

What is asked:   blocks reads the fence, sends its requests, and sources finds it and its files.
Running it:      jobs says what to run, and runtime what the browser needs for that (see runner/).
What came of it: reports is what the browser tells, and judging holds that against goal and tests.
Keeping it:      work. Showing it: embed and views. Proving it for an author: proofs.
"""
