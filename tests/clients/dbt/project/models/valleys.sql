{{ config(materialized='table', dist='HASH(valley)', index='CLUSTERED INDEX (valley)') }}

select g.valley, count(w.harvest_id) as harvests, sum(w.kilos) as kilos
from {{ ref('growers') }} g
left join {{ ref('weighed') }} w on w.grower_id = g.grower_id
group by g.valley
