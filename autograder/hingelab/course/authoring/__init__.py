"""Makes what students get from `source/`, and proves it right."""
