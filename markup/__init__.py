"""Turns a lesson's Markdown into safe HTML, questions and activities, without Django."""
