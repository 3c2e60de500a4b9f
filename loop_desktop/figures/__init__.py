"""Formulas and Mermaid diagrams: the process that draws them, and its client."""
