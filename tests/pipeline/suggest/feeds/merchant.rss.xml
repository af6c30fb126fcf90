<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0">
<channel>
  <title>Fellside Outdoor</title>
  <link>https://shop.example.com</link>
  <description>All products</description>
  <item>
    <g:id>TENT-2</g:id>
    <title>Ridge tent, two people</title>
    <description><![CDATA[Light &amp; dry, with <b>two</b> doors.]]></description>
    <link>https://shop.example.com/tent-2</link>
    <g:image_link>https://shop.example.com/tent-2.jpg</g:image_link>
    <g:additional_image_link>https://shop.example.com/tent-2b.jpg</g:additional_image_link>
    <g:additional_image_link>https://shop.example.com/tent-2c.jpg</g:additional_image_link>
    <g:availability>in_stock</g:availability>
    <g:price>249.00 EUR</g:price>
    <g:brand>Fellside</g:brand>
    <g:gtin>4006381333931</g:gtin>
    <g:mpn>RT2</g:mpn>
    <g:shipping><g:country>DE</g:country><g:service>Standard</g:service><g:price>4.90 EUR</g:price></g:shipping>
    <g:shipping><g:country>AT</g:country><g:service>Standard</g:service><g:price>9.90 EUR</g:price></g:shipping>
    <g:product_detail><g:section_name>General</g:section_name><g:attribute_name>Color</g:attribute_name><g:attribute_value>Green</g:attribute_value></g:product_detail>
    <g:product_detail><g:section_name>Packed</g:section_name><g:attribute_name>Weight</g:attribute_name><g:attribute_value>1.9 kg</g:attribute_value></g:product_detail>
  </item>
  <item>
    <g:id>MUG-1</g:id>
    <title>Enamel mug</title>
    <description>Holds 350 ml.</description>
    <link>https://shop.example.com/mug-1</link>
    <g:image_link>https://shop.example.com/mug-1.jpg</g:image_link>
    <g:availability>out_of_stock</g:availability>
    <g:price>12.50 EUR</g:price>
    <g:brand>Kiln</g:brand>
    <g:mpn>EM350</g:mpn>
    <g:product_detail><g:section_name>General</g:section_name><g:attribute_name>Color</g:attribute_name><g:attribute_value>Red</g:attribute_value></g:product_detail>
  </item>
</channel>
</rss>
