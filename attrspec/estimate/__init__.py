"""`attrspec plan`: what a run would do and cost. It runs the real driver, but prices jobs and does not run them."""
