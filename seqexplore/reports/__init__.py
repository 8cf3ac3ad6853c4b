"""What leaves the app: tables, pins, the methods text, reports and studies."""
