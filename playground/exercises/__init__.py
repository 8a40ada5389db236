"""Code that a learner writes in a lesson, runs in their browser (see runner/), and has judged here.

A press of "Check" asks views for a job, and posts back a report, which judging holds against the
goal and tests of the exercise's block.
"""
