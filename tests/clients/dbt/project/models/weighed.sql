with known as (
    select * from {{ ref('harvests') }} where kilos is not null
)

select harvest_id, grower_id, picked_on, kilos, iif(kilos >= 100, 'large', 'small') as lot
from known
