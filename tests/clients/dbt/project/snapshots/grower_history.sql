{% snapshot grower_history %}
{{ config(target_schema='past', unique_key='grower_id', strategy='check', check_cols=['valley']) }}

select grower_id, name, valley from {{ ref('growers') }}
{% endsnapshot %}
