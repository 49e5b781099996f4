with totals as (
    select (select sum(kilos) from {{ ref('valleys') }}) as by_valley,
           (select sum(kilos) from {{ ref('harvests') }}) as by_harvest
)

select * from totals where by_valley <> by_harvest
