"""Where each part of a chart goes, in SVG's units. The templates draw them."""
