# Invented sources and claims, written and labelled by a language model.
- title: Edda Marlowe
  source: |
    Edda Marlowe (4 May 1891 – 12 January 1967) was a Scottish botanist. Born in Perth, she studied at Aberdeen under Hugh Rennie.[1] In 1923 she joined an expedition to Patagonia, where she collected over 900 mosses. She directed the Calder Herbarium from 1938 until retiring in 1956.[2]
  supports: ["Edda Marlowe, a Scottish botanist born in Perth in 1891, trained under Hugh Rennie at Aberdeen and went to Patagonia in 1923.", "After gathering more than 900 mosses in Patagonia, Marlowe went on to head the Calder Herbarium for about 18 years.", "She retired in 1956 and died in January 1967, aged 75."]
  refutes: ["Edda Marlowe, a Scottish botanist born in Aberdeen in 1891, trained under Hugh Rennie and went to Patagonia in 1923."]
  neither: ["Marlowe, who headed the Calder Herbarium from 1938 to 1956, died in Edinburgh on 12 January 1967.", "Born in Perth in 1891 to a schoolmaster, Marlowe trained under Hugh Rennie at Aberdeen."]
- question: When was the Varn Bridge built?
  source: |
    Varn Bridge | Opened 1932 | Length 640 m | Designer Karl Ebner [edit] The steel arch bridge links Osterby with Lunde across the River Varn. Construction began in 1928. Retreating troops destroyed the central span in 1944; it reopened in 1949. Tolls were abolished in 1975. See also: List of bridges
  supports: ["Designed by Karl Ebner and built between 1928 and 1932, the 640-metre Varn Bridge connects Osterby and Lunde.", "The steel arch lost its middle span in 1944 and was back in use five years later.", "Crossing the bridge has been toll-free since 1975."]
  refutes: ["Designed by Karl Ebner and first opened in 1949, the 640-metre Varn Bridge connects Osterby and Lunde."]
  neither: ["Designed by Karl Ebner and opened by King Olav in 1932, the 640-metre Varn Bridge connects Osterby and Lunde.", "The steel arch lost its middle span in October 1944 and reopened in 1949."]
  answers: [["When did construction start?", "1932.", refutes], ["Is there still a toll?", "No.", supports]]
- title: How to season a cast iron pan
  source: |
    Jump to steps · Print · 1. Scrub with warm soapy water and dry fully. 2. Rub on a thin coat of vegetable oil, then wipe off the excess (too much turns sticky!). 3. Bake upside down at 230°C for one hour. ADVERTISEMENT 4. Cool in the oven. Repeat three times.
  supports: ["To season cast iron, wash and dry it, oil it lightly, and bake it inverted for an hour at 230°C.", "Wipe away extra oil, since a heavy coat leaves the pan tacky.", "Leave the pan in the oven until it has cooled, then repeat the process."]
  refutes: ["To season cast iron, wash and dry it, oil it thickly, and bake it right side up for an hour at 230°C."]
  neither: ["Wash and dry the pan, oil it lightly, and bake it inverted over a sheet of foil for an hour at 230°C.", "Cast iron should not be used for acidic foods."]
- source: |
    The Paper Lanterns were a Canadian rock band formed in Halifax in 1994 by sisters Jo and Renee Tull with drummer Max Oduya. Their second album, Low Tide (1999), went platinum. Oduya left in 2001 and was replaced by Carl Wynn. The group split in 2006, reuniting once in 2015.
  supports: ["Sisters Jo and Renee Tull founded the Paper Lanterns with Max Oduya in Halifax in 1994, and the band broke up twelve years later.", "Carl Wynn took over on drums following Oduya's 2001 exit, two years after the platinum album Low Tide.", "The Canadian group got back together a single time, in 2015."]
  refutes: ["The Paper Lanterns, founded in Halifax in 1994, went platinum with their 1999 debut album Low Tide."]
  neither: ["The Paper Lanterns, founded in Halifax in 1994, went platinum with Low Tide, released by Gull Records in 1999.", "Having split in 2006, the Canadian group reunited for a 2015 charity concert."]
- source: |
    Tessaly is a market town in Brenshire, 18 km north of Corwick. Population 12,408 (2021), down from 13,150 in 2011. It received its charter in 1264 and prospered on wool. The railway arrived in 1858 and closed in 1965. Twinned with: Aubrac, France. This article is a stub.
  supports: ["Tessaly, a Brenshire town 18 km north of Corwick, was chartered in 1264 and had about 12,400 inhabitants in 2021.", "The former wool town had a railway for just over a century, from 1858 to 1965.", "Its population shrank in the decade to 2021."]
  refutes: ["Tessaly, a Brenshire town 18 km south of Corwick, was chartered in 1264 and had about 12,400 inhabitants in 2021."]
  neither: ["Tessaly, a Brenshire town north of Corwick, was chartered by Henry III in 1264 and grew rich on wool.", "The town, which lost its railway in 1965, has been twinned with Aubrac in France since 1982."]
- title: Tomas Ferreira (footballer) > Career
  source: |
    He began at Rio Claro, debuting in 2004 aged 17. In 2008 he moved to Vendel for €6 million, scoring 71 goals in 190 games and winning the league in 2011. A knee injury ended his career in 2016. He earned nine caps for Portugal without scoring.
  supports: ["Tomas Ferreira made his Rio Claro debut as a teenager in 2004 and joined Vendel four years later for €6 million.", "Ferreira, a 2011 league champion with Vendel, had to stop playing in 2016 because of his knee.", "Despite 71 goals for Vendel, he never found the net for Portugal."]
  refutes: ["Ferreira, who joined Vendel in 2008, scored 71 goals for the club and nine for Portugal."]
  neither: ["Tomas Ferreira made his Rio Claro debut in 2004 and joined Vendel on a five-year contract in 2008 for €6 million.", "Ferreira captained Vendel to the 2011 league title before a knee injury ended his career in 2016."]
  answers: [["Did he score for Portugal?", "Yes.", refutes], ["What was the transfer fee?", "€6 million.", supports]]
- question: Who directed The Winter Ferry?
  source: |
    The Winter Ferry (1987) - Drama, 112 min. Director: Anya Sokol. Writers: Peter Lisle, from the novel by Ruth Ekdal. Stars: Colm Hardy, Ines Vidal. Filmed in Orkney. Budget $4m, gross $19m. Vidal won Best Actress at the Turin festival. Sign in to rate. More like this >>
  supports: ["Anya Sokol directed The Winter Ferry, a 1987 drama that Peter Lisle adapted from Ruth Ekdal's novel.", "Shot in Orkney for $4 million, the film took nearly five times its budget.", "Ines Vidal, who starred opposite Colm Hardy, was named Best Actress in Turin."]
  refutes: ["Anya Sokol directed The Winter Ferry, a 1987 drama that Ruth Ekdal adapted from Peter Lisle's novel."]
  neither: ["Anya Sokol directed The Winter Ferry, a 1987 drama that Peter Lisle adapted from Ruth Ekdal's 1979 novel.", "Shot in Orkney, the 112-minute film stars Colm Hardy, Ines Vidal and Martin Shaye."]
- source: |
    The Battle of Harn Ford was fought on 9 September 1412 between Duke Aldric of Meren and the Sellish League under Countess Ysolde. Though outnumbered two to one, the League prevailed. Aldric was captured and ransomed. The Treaty of Koll, signed the following spring, ceded the salt mines to the League.
  supports: ["At Harn Ford in September 1412, Countess Ysolde's Sellish League defeated the larger army of Duke Aldric of Meren.", "The League gained the salt mines under the Treaty of Koll in 1413.", "Aldric was taken prisoner and freed for a ransom."]
  refutes: ["At Harn Ford in September 1412, Countess Ysolde's Sellish League defeated and killed Duke Aldric of Meren."]
  neither: ["At Harn Ford in September 1412, Countess Ysolde's 4,000 troops defeated the larger army of Duke Aldric of Meren.", "The League gained the salt mines under the Treaty of Koll, brokered by the Pope in 1413."]
- source: |
    Home > Garden > Houseplants. To propagate pothos, cut a 10 cm stem just below a node and strip the lowest leaves. Stand it in water in bright, indirect light, changing the water weekly. Pot up when roots reach 5 cm, usually in four weeks. NOTE toxic to cats! Share Pin Email
  supports: ["Take a 10 cm cutting beneath a node, remove the bottom leaves, and keep it in water out of direct sun.", "After about a month, once the roots are 5 cm long, you can move it into a pot.", "Keep pothos away from cats, as it is poisonous to them."]
  refutes: ["Take a 10 cm cutting beneath a node, remove the bottom leaves, and keep it in water in full direct sun."]
  neither: ["Take a 10 cm cutting beneath a node with sterilised scissors, remove the bottom leaves, and keep it in water.", "Keep pothos away from cats and rabbits, as it is poisonous to both."]
- title: Norrland Cycle Works > History
  source: |
    The firm was founded in Umea in 1902 by blacksmith Nils Aker. It made motorcycles from 1921 to 1958. Aker's daughter Britt took over in 1940 and introduced the folding Pixie model in 1964. Dutch group Veldhuis bought the company in 1997 and moved production to Taiwan.
  supports: ["Norrland Cycle Works, started by blacksmith Nils Aker in Umea in 1902, passed to his daughter Britt in 1940.", "The folding Pixie appeared in 1964, six years after the firm stopped building motorcycles.", "Manufacturing went to Taiwan under Veldhuis, the Dutch group that acquired it in 1997."]
  refutes: ["Norrland Cycle Works, started by blacksmith Nils Aker in Umea in 1902, passed to his widow Britt in 1940."]
  neither: ["Veldhuis, a Dutch group, acquired Norrland for $30 million in 1997 and shifted manufacturing to Taiwan.", "Britt Aker, who took charge on her father's death in 1940, launched the folding Pixie in 1964."]
  answers: [["Did it ever make motorcycles?", "Yes.", supports], ["When was the Pixie introduced?", "1958.", refutes]]
- source: |
    The ashy reed frog (Hyperolius cinerellus) is found only in the Mbeya highlands of Tanzania, at 1,500–2,200 m. Females reach 32 mm, males 25 mm. It was described by Lotte Haas in 1974. Eggs are laid on leaves above ponds. Status: Endangered, owing to wetland drainage.[3][4]
  supports: ["Described by Lotte Haas in 1974, the ashy reed frog is endemic to Tanzania's Mbeya highlands, where drainage of wetlands has left it endangered.", "The females, at 32 mm, are larger than the males.", "It lives at altitudes of 1,500 m or more and lays its eggs out of the water."]
  refutes: ["Described by Lotte Haas in 1974, the ashy reed frog is widespread across East Africa."]
  neither: ["Described by the German zoologist Lotte Haas in 1974, the ashy reed frog is endemic to Tanzania's Mbeya highlands.", "Females, which reach 32 mm, lay about 200 eggs on leaves overhanging ponds."]
- question: Who was Samuel Okoro?
  source: |
    Samuel Okoro (born 1948 in Enugu) is a Nigerian jurist. He read law at Ibadan, was called to the bar in 1973 and became a High Court judge in 1988. From 2002 to 2010 he chaired the Electoral Reform Panel. He married pharmacist Grace Eze in 1976; they have three sons.
  supports: ["Born in Enugu in 1948, Samuel Okoro studied law at Ibadan and joined the High Court bench fifteen years after his 1973 call to the bar.", "Okoro led the Electoral Reform Panel for eight years, starting in 2002.", "He and Grace Eze, a pharmacist he wed in 1976, have three sons."]
  refutes: ["Born in Ibadan in 1948, Samuel Okoro studied law at Enugu and became a High Court judge in 1988."]
  neither: ["Okoro, a High Court judge from 1988, was appointed by the Senate to lead the Electoral Reform Panel from 2002 to 2010.", "He wed Grace Eze, a pharmacist, in Lagos in 1976, and they have three sons."]
- source: |
    VISIT CASTLE DRUMMOR ~ Open Apr–Oct, Tue–Sun 10–5. Adults £11, under 12s free. Built c.1380 by the Keir family, the castle was gutted by fire in 1746 and restored by architect Maud Lyle in the 1920s. Dogs in gardens only. We use cookies. Accept | Decline
  supports: ["Castle Drummor, erected by the Keir family around 1380, burned in 1746 and was restored by Maud Lyle in the 1920s.", "You can visit from April to October on any day but Monday, and adults pay £11.", "Dogs may go in the gardens but not inside the castle."]
  refutes: ["You can visit daily throughout the year, and adults pay £11."]
  neither: ["Castle Drummor, erected by the Keir family around 1380, was burned by government troops in 1746 and restored in the 1920s.", "Adults pay £11, seniors pay £8, and children under 12 get in free."]
  answers: [["Is it open on Mondays?", "No.", supports], ["Do small children get in free?", "No.", refutes]]
- title: Lake Imbara
  source: |
    The lake covers 310 km² and reaches a depth of 214 m, making it the country's deepest but only its third largest. It fills a volcanic caldera formed about 40,000 years ago. It is fed by the Sule River and has no outlet. A national park was declared in 1981.
  supports: ["Lake Imbara, the deepest in the country at 214 m, occupies a caldera roughly 40,000 years old.", "The Sule River flows into the 310 km² lake, but no river flows out.", "Two lakes in the country are bigger than Imbara."]
  refutes: ["Lake Imbara, the largest in the country at 310 km², occupies a caldera roughly 40,000 years old."]
  neither: ["Lake Imbara, 214 m deep and 1,100 m above sea level, occupies a caldera roughly 40,000 years old.", "Fed by the Sule River, the lake became a national park in 1981 and a World Heritage Site in 1994."]
- source: |
    Fixing a flat bike tyre: take the wheel off and lever one side of the tyre over the rim. Pull out the tube, inflate it and listen for the leak. Roughen the spot, apply glue, wait 5 mins until tacky THEN press the patch on. Check the tyre for thorns before refitting. 214 comments
  supports: ["Once the tube is out, pump it up so you can hear where the air escapes.", "Scuff the area, spread the glue and give it five minutes before applying the patch.", "Inspect the tyre for thorns before you put everything back."]
  refutes: ["Scuff the area, spread the glue and apply the patch immediately, while it is still wet."]
  neither: ["Scuff the area, spread the glue, give it five minutes, and hold the patch down for 60 seconds.", "Patches don't work on holes near the valve."]
- question: What is Halvorsen College known for?
  source: |
    Halvorsen College is a private liberal arts college in Decker, Minnesota. Founded in 1874 by Norwegian immigrants as a seminary, it admitted women in 1911. It enrols 1,850 students. Alumni include poet Lena Voss and astronaut Dale Kimura. Its president since 2019 is Maria Ortega.
  supports: ["Halvorsen College in Decker, Minnesota, began in 1874 as a seminary set up by Norwegian immigrants and opened to women in 1911.", "The private college, led by Maria Ortega since 2019, has fewer than 2,000 students.", "Both the poet Lena Voss and the astronaut Dale Kimura studied there."]
  refutes: ["Halvorsen College in Decker, Minnesota, has admitted women ever since Norwegian immigrants founded it in 1874."]
  neither: ["Halvorsen's former students include the poet Lena Voss, the astronaut Dale Kimura and the senator Paul Engen.", "The private college in Decker has been led since 2019 by Maria Ortega, its first female president."]
- source: |
    SS Corinna was a passenger steamer launched at Belfast in 1908 for the Blue Pennant Line. She served the Liverpool–Montreal route, then became a hospital ship in 1915. On 3 March 1917 she struck a mine off Crete and sank; 41 of 620 aboard died. Divers located the wreck in 2004.
  supports: ["Launched in Belfast in 1908, the Blue Pennant Line's Corinna sailed between Liverpool and Montreal before her 1915 conversion to a hospital ship.", "Most of the 620 people aboard survived when a mine sank her near Crete in March 1917.", "Her wreck was found 87 years after the sinking."]
  refutes: ["The Corinna, a hospital ship since 1915, was sunk by a torpedo off Crete on 3 March 1917, killing 41."]
  neither: ["The Corinna, a hospital ship since 1915, hit a mine off Crete on 3 March 1917 while bound for Malta, killing 41.", "Greek divers found the wreck of the Belfast-built steamer in 2004."]
  answers: [["How many died?", "620.", refutes], ["Has the wreck been found?", "Yes.", supports]]
- title: Ilse Brauer - artist biography
  source: |
    b. 1902 Graz, d. 1988 Mexico City. Trained as a weaver before turning to painting. Emigrated 1938 with her husband, photographer Otto Lenz. Best known for the Market Women murals (1951–54). First solo show only in 1971, at Galeria Norte. 14 works available · Follow artist · Price alerts
  supports: ["Ilse Brauer, born in Graz in 1902, emigrated in 1938 with her photographer husband Otto Lenz and died in Mexico City in 1988.", "Originally a weaver, she is chiefly remembered for the Market Women murals of the early 1950s.", "She was in her late sixties when Galeria Norte gave her a first solo exhibition."]
  refutes: ["Brauer painted the Market Women murals after her first solo exhibition at Galeria Norte."]
  neither: ["Ilse Brauer, born in Graz in 1902, trained as a weaver in Vienna and emigrated in 1938 with Otto Lenz.", "She is chiefly remembered for the Market Women murals, painted for the education ministry from 1951 to 1954."]
- source: |
    Starfall Tactics is a 2013 turn-based strategy game developed by Finnish studio Kettu and published by Redgate. It launched on Windows in March, with a console port following in 2015. Critics praised Aino Salo's soundtrack but faulted the short campaign. It sold 1.2 million copies. A sequel was cancelled in 2018.
  supports: ["Made by Finland's Kettu and published by Redgate, Starfall Tactics came out on Windows in March 2013 and on consoles two years later.", "Reviewers liked Aino Salo's music but thought the campaign too brief.", "Although it sold over a million copies, its sequel was scrapped in 2018."]
  refutes: ["Made by Redgate and published by Finland's Kettu, Starfall Tactics came out on Windows in March 2013."]
  neither: ["Made by Finland's Kettu and published by Redgate, Starfall Tactics came out on Windows in March 2013 and on consoles in June 2015.", "Although it sold 1.2 million copies, its sequel was scrapped in 2018 when funding ran out."]
- question: How do I get red wine out of a shirt?
  source: |
    Act fast!! Blot, don't rub. Flush from the back of the fabric with cold water (hot sets the stain). Mix 1 part dish soap with 2 parts hydrogen peroxide, leave on 20 min, then wash. Peroxide can bleach, so whites only. Don't tumble dry until the mark is gone. Related: 10 laundry hacks
  supports: ["Dab the stain and rinse it from behind with cold water, because heat fixes it in place.", "On a white shirt, apply dish soap mixed with twice as much peroxide for 20 minutes before washing.", "Keep the shirt out of the dryer while any stain remains."]
  refutes: ["On a white shirt, apply peroxide mixed with twice as much dish soap for 20 minutes before washing."]
  neither: ["On a white shirt, apply dish soap mixed with twice as much peroxide for 20 minutes, then wash at 30°C.", "For coloured shirts, use white vinegar instead."]
  answers: [["Can I use the peroxide mix on a blue shirt?", "Yes.", refutes], ["Should I rub the stain?", "No.", supports]]
- source: |
    The Ondava Lantern Festival is held every November in Mirsk. It began in 1721, in thanks for the end of a plague. Banned from 1950, it was revived in 1990 by teacher Jana Kral. Some 60,000 visitors attend over three nights, when paper boats are floated down the river.
  supports: ["Mirsk's Ondava Lantern Festival dates from 1721, when it marked the end of a plague, and now draws about 60,000 people each November.", "Jana Kral, a teacher, brought the festival back in 1990, forty years after it was outlawed.", "The three-night event features paper boats set on the river."]
  refutes: ["Mirsk's Ondava Lantern Festival has been held without interruption every November since 1721."]
  neither: ["Outlawed by the communist government in 1950, the Mirsk festival was brought back by teacher Jana Kral in 1990.", "The three-night event in Mirsk draws about 60,000 people with its paper boats and fireworks."]
- title: Mount Teleki > Climbing history
  source: |
    A British party led by Arthur Crane turned back 300 m below the 6,812 m summit in 1936. The first ascent was made on 21 May 1955 by Swiss climbers Reto Caduff and Urs Meier, via the north ridge. Keiko Mori made the first solo ascent in 1984. The south face remains unclimbed.
  supports: ["Reto Caduff and Urs Meier of Switzerland first reached the top of the 6,812 m Mount Teleki in May 1955, using the north ridge.", "Arthur Crane's British attempt of 1936 fell short of the summit.", "Keiko Mori climbed it alone in 1984, but nobody has scaled the south face."]
  refutes: ["Reto Caduff and Urs Meier of Switzerland first reached the top of Mount Teleki in May 1955, using the south face."]
  neither: ["Arthur Crane's British party was driven back by a storm 300 m below the summit of Mount Teleki in 1936.", "Keiko Mori made the first solo ascent in 1984 without bottled oxygen, 29 years after Caduff and Meier."]
- source: |
    Obituary: Harold "Hal" Benning, 88, of Cedar Falls, died Tuesday at home. Born in Omaha, he served in the Navy 1955–59 and then taught chemistry at Lincoln High for 31 years. Preceded in death by wife Doris. Survived by daughters Ann and Kate. Service Saturday 11am, St Luke's. Send flowers | Guestbook
  supports: ["Harold Benning, an Omaha-born Navy veteran who spent 31 years teaching chemistry at Lincoln High, has died at 88.", "The Cedar Falls widower leaves two daughters, Ann and Kate.", "His service will take place at St Luke's on Saturday morning."]
  refutes: ["Harold Benning of Cedar Falls, who died on Tuesday at 88, leaves his wife Doris and daughters Ann and Kate."]
  neither: ["Harold Benning, an Omaha native, was a Navy radio operator from 1955 to 1959 before teaching chemistry at Lincoln High.", "The Cedar Falls widower leaves daughters Ann and Kate and five grandchildren."]
- question: Who invented the Corliss-Amato valve?
  source: |
    The Dunmow governor is a speed regulator for water turbines, patented in 1884 by English engineer Edith Dunmow and her brother Walter. First installed at a Derby silk mill, it held speed to within 2%. About 3,000 were built before electronic controls displaced it in the 1950s.
  supports: ["English engineer Edith Dunmow and her brother Walter patented their water turbine regulator in 1884, and a silk mill in Derby was first to use it.", "Roughly 3,000 Dunmow governors were produced until electronics took over in the 1950s.", "The governor kept turbine speed from varying by more than 2%."]
  refutes: ["English engineer Edith Dunmow and her husband Walter patented their water turbine regulator in 1884."]
  neither: ["The Corliss-Amato valve was patented in 1884 by Edith Dunmow and her brother Walter.", "Roughly 3,000 Dunmow governors were produced in Sheffield until electronics took over in the 1950s."]
- source: |
    Harbour Lights is an Australian television drama created by Nell Frasier. It ran on Channel Six for five seasons (2009–2014), totalling 62 episodes. Set in Hobart but filmed in Melbourne, it starred Greg Amis as a harbour pilot. Amis left after season three. Contents 1 Plot 2 Cast 3 References
  supports: ["Nell Frasier's Australian drama Harbour Lights aired 62 episodes on Channel Six between 2009 and 2014.", "Although the story takes place in Hobart, the series was shot in Melbourne.", "Greg Amis, who played a harbour pilot, departed with two seasons still to run."]
  refutes: ["Greg Amis played a harbour pilot in all five seasons of Nell Frasier's Harbour Lights."]
  neither: ["Greg Amis played harbour pilot Jack Rourke in the Channel Six drama until the end of season three.", "Nell Frasier's Australian drama Harbour Lights aired on Sunday nights on Channel Six between 2009 and 2014."]
  answers: [["Where was it filmed?", "Hobart.", refutes], ["How many seasons were there?", "Five.", supports]]
- title: Kessari language
  source: |
    It is spoken by about 8,000 people on the islands of Tavu and Little Mora. Missionary John Pell devised a Latin alphabet in 1869; the first dictionary, by native speaker Ama Teliu, appeared in 1978. Verbs come first in the sentence. It has been taught in primary schools since 2005.
  supports: ["Kessari, with some 8,000 speakers on Tavu and Little Mora, received a Latin script from the missionary John Pell in 1869.", "More than a century separated its alphabet from its first dictionary, compiled by native speaker Ama Teliu.", "Primary pupils have had Kessari lessons since 2005."]
  refutes: ["The missionary John Pell produced the first Kessari dictionary in 1869."]
  neither: ["Kessari, with some 8,000 speakers on Tavu and Little Mora, received a 19-letter Latin script from John Pell in 1869.", "Kessari has been taught in primary schools since 2005 but not in secondary schools."]
- source: |
    Grandma Rosa's flatbread ★★★★☆ (312) Prep 15 min | Rest 30 min | Makes 8. Mix 300 g flour, 250 g yoghurt, 2 tsp baking powder and salt. No yeast needed! Rest, divide, roll thin. Cook in a dry hot pan 2 minutes per side. Freezes for up to 3 months. Save recipe
  supports: ["This yeast-free dough of flour, yoghurt, baking powder and salt rests for half an hour and yields eight flatbreads.", "Roll each piece thinly and give it about four minutes in total in a hot pan without oil.", "You can keep them in the freezer for three months."]
  refutes: ["Combine 250 g of flour with 300 g of yoghurt, add baking powder and salt, and rest the dough for half an hour."]
  neither: ["Roll each piece thinly, cook it for two minutes a side in a hot dry pan, and brush it with garlic butter.", "They keep for two days in the fridge or three months in the freezer."]
- source: |
    Queen Maren II (1688–1741) ruled Ostmark from 1709, succeeding her uncle Frederik IV. She abolished serfdom in 1722, founded the Royal Observatory at Lind and lost the province of Sarn to Velland in 1735. She never married, and the crown passed to her cousin Johan.
  supports: ["Maren II, who followed her uncle Frederik IV onto the throne of Ostmark in 1709, ended serfdom in 1722.", "The founder of the Royal Observatory at Lind, she gave up Sarn to Velland six years before her death.", "Her cousin Johan succeeded the unmarried queen."]
  refutes: ["Maren II, who ruled Ostmark from 1709, ended serfdom in 1722 and conquered Sarn from Velland in 1735."]
  neither: ["Maren II, who followed her uncle Frederik IV in 1709, ended serfdom in 1722 and founded the Royal Observatory at Lind in 1728.", "When the unmarried queen died of smallpox in 1741, her cousin Johan took the crown."]
  answers: [["Did she marry?", "No.", supports], ["Who succeeded her?", "Frederik IV.", refutes]]
- title: Port Averil Airport
  question: How do I get from the airport to town?
  source: |
    The airport lies 14 km east of the city. Bus 40 runs to Central Station every 20 minutes (35 min, $4); taxis cost about $30. There is no rail link. Opened as an air force base in 1941, it became civilian in 1962. Terminal 2 was added in 2008. [citation needed]
  supports: ["From Port Averil Airport, bus 40 leaves three times an hour and reaches Central Station in 35 minutes for $4.", "You can't get there by train, but a taxi costs roughly $30.", "The airport, 14 km east of the city, was a military base from 1941 until it turned civilian in 1962."]
  refutes: ["From Port Averil Airport, bus 40 leaves every 35 minutes and reaches Central Station in 20 minutes for $4."]
  neither: ["From Port Averil Airport, bus 40 leaves every 20 minutes until midnight and reaches Central Station for $4.", "A military base from 1941 and civilian from 1962, the airport added Terminal 2 for international flights in 2008."]
- source: |
    The Rennick Medal has been awarded every two years since 1953 by the Geological Union for research in volcanology. It was endowed by mining heiress Clara Rennick. The first recipient was Paolo Neri of Italy. Sigrun Dahl, the first woman honoured (1987), is the only person to have won twice.
  supports: ["The Geological Union's Rennick Medal, a biennial volcanology prize funded by heiress Clara Rennick, first went to Italy's Paolo Neri in 1953.", "No woman received the medal until Sigrun Dahl in 1987.", "Dahl is the medal's sole two-time winner."]
  refutes: ["The Geological Union's Rennick Medal, an annual volcanology prize funded by heiress Clara Rennick, first went to Paolo Neri in 1953."]
  neither: ["Sigrun Dahl, who in 1987 became the first woman to receive the Rennick Medal, won it again in 1999.", "Funded by heiress Clara Rennick in memory of her father, the volcanology medal first went to Paolo Neri in 1953."]
