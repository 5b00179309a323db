"""Reports, rankers and metrics. Nothing here touches a network, a database or a clock."""
