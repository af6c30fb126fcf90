<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE yml_catalog SYSTEM "shops.dtd">
<yml_catalog date="2026-03-02 08:00">
  <shop>
    <name>Посудная лавка</name><company>ООО Лавка</company><url>https://shop.example.com</url>
    <currencies><currency id="RUR" rate="1"/><currency id="USD" rate="CBRF"/></currencies>
    <categories>
      <category id="1">Кухня</category><category id="2" parentId="1">Банки</category><category id="3" parentId="1">Кружки</category>
    </categories>
    <delivery-options><option cost="300" days="2"/><option cost="0" days="5"/></delivery-options>
    <offers>
      <offer id="101" available="true">
        <name>Банка стеклянная</name><vendor>Гончар</vendor><vendorCode>B-750</vendorCode>
        <url>https://shop.example.com/101</url><price>450</price><currencyId>RUR</currencyId><categoryId>2</categoryId>
        <picture>https://shop.example.com/101.jpg</picture><picture>https://shop.example.com/101b.jpg</picture>
        <description><![CDATA[<p>С крышкой.</p>]]></description>
        <param name="Цвет">Green</param><param name="Вес" unit="г">750</param><param name="Размер [EU]">M</param>
      </offer>
      <offer id="102" available="false">
        <name>Кружка</name><vendor>Гончар</vendor><vendorCode>K-350</vendorCode>
        <url>https://shop.example.com/102</url><price>320</price><currencyId>RUR</currencyId><categoryId>3</categoryId>
        <picture>https://shop.example.com/102.jpg</picture>
        <param name="цвет">Red</param><param name="Вес" unit="кг">0.3</param>
      </offer>
    </offers>
    <gifts><gift id="9"><name>Ложка</name><picture>https://shop.example.com/9.jpg</picture></gift></gifts>
  </shop>
</yml_catalog>
