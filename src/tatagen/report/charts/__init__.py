"""Small charts of the values that a text states, as shapes for the page's inline SVG."""
