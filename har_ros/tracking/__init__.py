"""Levelling, who is who, and posture."""
