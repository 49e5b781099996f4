{{ config(materialized='incremental', unique_key='harvest_id', dist='HASH(harvest_id)') }}

select harvest_id, picked_on, kilos, {{ 2 if is_incremental() else 1 }} as build
from {{ ref('weighed') }}
{% if is_incremental() %}
where picked_on >= (select max(picked_on) from {{ this }})
{% endif %}
