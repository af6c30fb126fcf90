<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0">
  <title>Fellside Outdoor</title>
  <link rel="self" href="https://shop.example.com/feed"/>
  <id>tag:shop.example.com,2026:feed</id>
  <updated>2026-03-02T08:00:00Z</updated>
  <author><name>Fellside</name></author>
  <entry>
    <id>https://shop.example.com/tent-2</id>
    <g:id>TENT-2</g:id>
    <title type="text">Ridge tent, two people</title>
    <link rel="alternate" href="https://shop.example.com/tent-2"/>
    <g:price>249.00 EUR</g:price>
    <g:product_detail><g:attribute_name>Color</g:attribute_name><g:attribute_value>Green</g:attribute_value></g:product_detail>
    <g:product_detail><g:attribute_name>Weight</g:attribute_name><g:attribute_value>1.9 kg</g:attribute_value></g:product_detail>
  </entry>
  <entry>
    <id>https://shop.example.com/mug-1</id>
    <g:id>MUG-1</g:id>
    <title type="text">Enamel mug</title>
    <link rel="alternate" href="https://shop.example.com/mug-1"/>
    <g:price>12.50 EUR</g:price>
    <g:product_detail><g:attribute_name>Color</g:attribute_name><g:attribute_value>Red</g:attribute_value></g:product_detail>
  </entry>
</feed>
