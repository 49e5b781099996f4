name: orchard
profile: orchard
flags:
  send_anonymous_usage_stats: false
seeds:
  orchard:
    growers:
      +dist: REPLICATE
    harvests:
      +column_types: {kilos: "decimal(9,2)", picked_on: date}
