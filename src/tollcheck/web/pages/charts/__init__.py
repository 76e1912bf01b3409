"""The numbers behind the charts, which the templates draw as SVG."""
