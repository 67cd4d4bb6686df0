"""Scores to gesture events to robot commands. Pure logic: time is passed in."""
